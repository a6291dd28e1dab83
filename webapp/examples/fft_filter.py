"""FFT filtering: keep one band of a picture's frequencies.

Drop or paste a picture of your own.
"""

import pykernels as pk

grey = pk.picture(max_side=768).mean(-1) / 255
rows, columns = grey.shape
frequency = pk.hypot(pk.fft.fftfreq(rows)[:, None], pk.fft.fftfreq(columns))

low = pk.slider("lowest", 0, 0.1, 0.01)
high = pk.slider("highest", 0.01, 0.5, 0.2)
band = pk.exp(-((frequency / high) ** 4) - (low / (frequency + 1e-6)) ** 4)
spectrum = pk.fft.fft2(grey) * band

pk.show(pk.fft.ifft2(spectrum).real, title="Filtered", cmap="gray")
pk.show(
    pk.fft.fftshift(pk.log1p(abs(spectrum))), title="Spectrum", cmap="magma"
)

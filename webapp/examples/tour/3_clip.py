"""3. Clip: hold values between two bounds, here to stretch the contrast.

The bounds are uniforms, so moving a slider compiles nothing.
"""

import pykernels as pk

low = pk.slider("low", 0, 0.45, 0.2)
high = pk.slider("high", 0.55, 1, 0.75)


def stretch(x):
    return (pk.clip(x, low, high) - low) / (high - low)


pk.show(stretch(pk.picture() / 255), title="Stretched")
pk.show(stretch(pk.linspace(0, 1, 256)), title="Each level's new value")
print(pk.stats().compilations, "shaders compiled so far")

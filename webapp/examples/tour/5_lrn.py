"""5. LRN: divide each channel by the strength of the channels around it.

Local response normalization is x / (bias + alpha * sum of squares) ** beta.
On colours, it evens out the brightness. In the Inspector, switch Packing off
to see the same kernel written for one element, instead of four.
"""

import pykernels as pk

photo = pk.picture() / 255
evened = pk.nn.local_response_norm(
    photo,
    depth_radius=pk.slider("radius", 0, 2, 2, step=1),
    bias=pk.slider("bias", 0.001, 0.5, 0.01),
    alpha=1.0,
    beta=pk.slider("beta", 0, 1, 0.5),
)
pk.show(evened, title="Normalized")
pk.show(photo, title="Original")

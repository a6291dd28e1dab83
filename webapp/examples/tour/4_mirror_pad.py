"""4. Mirror pad: extend a picture with its own reflections.

A pad only changes which element is fetched, so it fuses into the next op.
"""

import pykernels as pk

photo = pk.picture(max_side=512)
rows, columns, _ = photo.shape
tile = photo[: rows // 2, : columns // 2]

mode = pk.menu("mode", ["reflect", "symmetric", "wrap", "edge", "constant"])
width = pk.slider("width", 0, 400, 200, step=1)
pk.show(pk.pad(tile, ((width, width), (width, width), (0, 0)), mode=mode) / 255)

print(mode, pk.pad(pk.arange(1, 5), 3, mode=mode).tolist())

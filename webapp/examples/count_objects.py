"""Counting objects: find each cell, and measure its area and its centre.

Or drop a picture of bright things on a dark ground, and tick the box.
"""

import pykernels as pk
from pykernels import ndimage


def cells(side=384):
    """Noisy blobs with dark middles, under a light that fades to the left."""
    random = pk.random.default_rng(3)
    field = ndimage.gaussian_filter(random.normal(size=(side, side)), 8)
    field /= field.std()
    glow = pk.where(field > 2.1, 0.0, 0.4) * (field > 0.9)
    light = pk.linspace(0.1, 0.4, side)
    return glow + light + random.normal(0, 0.08, (side, side))


if pk.toggle("my picture"):
    grey = pk.picture(max_side=1024).mean(-1) / 255
else:
    grey = cells()

smooth = ndimage.gaussian_filter(grey, 1.5)
ground = ndimage.gaussian_filter(grey, 40)
mask = smooth - ground > pk.slider("contrast", 0, 0.3, 0.1)
mask = ndimage.binary_opening(ndimage.binary_fill_holes(mask), iterations=2)

labels, count = ndimage.label(mask)
index = pk.arange(1, int(count) + 1)
areas = ndimage.sum_labels(mask, labels, index)
centres = ndimage.center_of_mass(mask, labels, index)

print(f"{count} objects. The largest:")
for i in pk.argsort(-areas)[:5].tolist():
    y, x = centres[i].tolist()
    print(f"  {areas[i]:5.0f} pixels, at row {y:.1f} and column {x:.1f}")

# Each object gets its own hue, which brightens away from its edge.
hue = 0.6 + 0.4 * pk.cos(2.4 * labels[..., None] + pk.asarray([0, 2.1, 4.2]))
depth = ndimage.distance_transform_edt(mask)[..., None]
colours = pk.where(mask[..., None], hue * (0.6 + depth / 25), 0.08)
rows, columns = pk.round(centres).astype(int).T
dots = pk.zeros(mask.shape, bool)
dots[rows, columns] = True
dots = ndimage.binary_dilation(dots, iterations=2)

pk.show(pk.where(dots[..., None], 1.0, colours), title="Objects")
pk.show(grey, title="Picture", cmap="gray")

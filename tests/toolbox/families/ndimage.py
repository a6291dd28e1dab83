"""pk.ndimage. Most cases are in two dimensions and float32, so that they share their shaders."""

import numpy as np
from gradients.case import complex_noise, noise

from ..case import Case

MODES = ("reflect", "constant", "nearest", "mirror", "wrap")
SPLINE_MODES = (*MODES, "grid-constant", "grid-wrap")
IMAGE, WIDE = (7, 10), (22, 25)  # SciPy's own spline of a reflected short line is inexact
FIELD = (60, 71)
FOOTPRINT = np.array([[1, 0, 1, 1], [0, 1, 0, 0], [1, 1, 0, 1]], bool)
SQUARE = np.ones((3, 3), bool)
WEIGHTS = noise((3, 4), 5)
HALVES = np.stack(np.meshgrid(np.arange(-50, 60, 3.5), np.arange(-30, 55, 2.5))).astype(np.float32)
MATRIX = [[0.8, 0.3], [-0.2, 1.1]]


def integers(shape, dtype=np.uint8, low=0, high=256):
    return np.random.default_rng(1).integers(low, high, shape).astype(dtype)


def mask(shape, share, seed=0):
    return np.random.default_rng(seed).random(shape) < share


def spiral(side):
    """One wall a pixel thick, around one corridor that is open at the top left."""
    walls = np.zeros((side, side), bool)
    for near in range(0, side // 2, 2):
        far = side - 1 - near
        walls[near, max(near - 2, 0) : far + 1] = walls[far, near : far + 1] = True
        walls[near : far + 1, far] = walls[near + 2 : far + 1, near] = True
    return walls


def sealed(walls):
    return np.pad(walls, ((0, 0), (1, 0)), constant_values=True)


def of(name, inputs, *arguments, each=({},), about="", tolerance=1e-5, is_quick=False, **keywords):
    """One function, called once with each set of further keywords."""

    def call(xp, *arrays):
        function = getattr(xp.ndimage, name)
        results = [function(*arrays, *arguments, **keywords, **more) for more in each]
        return [part for r in results for part in (r if isinstance(r, tuple) else [r])]

    return Case(f"{name} {about}".strip(), call, inputs, tolerance, is_quick=is_quick)


def varying(name, values):
    return [{name: value} for value in values]


def into_itself(xp, x):
    assert xp.ndimage.gaussian_filter(x, 1, output=x) is x
    return x


BYTES = integers(IMAGE)
PLATEAUS = np.repeat(np.arange(256, dtype=np.uint8), 40).reshape(256, 40)
REGIONS = integers(IMAGE, np.int32, 0, 5)
INDEX = [4, 1, 9, 1, 0]
EDGES = varying("mode", MODES)

FILTERS = [
    of("gaussian_filter", [IMAGE], (1, 0.7), is_quick=True),
    of("gaussian_filter", [IMAGE], 6, each=EDGES, cval=2, about="wider than the image"),
    of("gaussian_filter", [IMAGE], 1.5, order=(1, 3), mode=("wrap", "nearest"), about="orders"),
    of("gaussian_filter", [(4, 5, 3)], (2, 1), axes=(1, 0), radius=(2, 3), about="axes"),
    of("gaussian_filter", [BYTES], 1.3, about="bytes"),
    of("gaussian_filter1d", [PLATEAUS], each=varying("sigma", (1, 2, 3)), about="flat bytes"),
    of("gaussian_filter", [noise(IMAGE).astype(float)], 1, tolerance=1e-14, about="doubles"),
    Case("gaussian_filter into itself", into_itself, [IMAGE]),
    of("gaussian_laplace", [IMAGE], 1.2, each=varying("axes", (None, (1,)))),
    of("gaussian_gradient_magnitude", [IMAGE], 1.2, truncate=2),
    of("correlate", [IMAGE], WEIGHTS, each=EDGES, origin=(1, -2), cval=-1),
    of("convolve", [IMAGE, (3, 4)], each=varying("origin", (0, (-1, 1)))),
    of("convolve", [IMAGE], noise((17, 24)), each=EDGES, about="wider than the image"),
    of("correlate", [np.where(mask(IMAGE, 0.1), np.nan, noise(IMAGE)), FOOTPRINT], about="NaN"),
    of("correlate", [complex_noise(IMAGE)], complex_noise((2, 3)), about="complex"),
    of("convolve", [BYTES], WEIGHTS, each=varying("output", (None, np.int16)), about="bytes"),
    of("correlate1d", [IMAGE], [1, 2, 4, 8], each=varying("axis", (0, 1)), origin=1),
    of("convolve1d", [IMAGE], [1, 2, 4, 8], each=varying("origin", (-2, 0, 1))),
    of("uniform_filter", [IMAGE], (4, 25), each=EDGES, origin=(1, 0)),
    of("uniform_filter", [BYTES], 3, about="bytes"),
    of("sobel", [BYTES], each=varying("output", (None, np.float32)), axis=0),
    of("prewitt", [IMAGE], mode=("mirror", "wrap")),
    of("laplace", [IMAGE], each=EDGES),
]
RANKS = [
    of("median_filter", [IMAGE], 3, is_quick=True),
    of("median_filter", [IMAGE], each=varying("size", (5, (2, 3), (15, 12))), about="sizes"),
    of("median_filter", [BYTES], each=varying("size", (3, 7)), mode="constant", about="bytes"),
    of("median_filter", [noise(IMAGE).astype(float)], 3, tolerance=0, about="doubles"),
    of("rank_filter", [IMAGE], footprint=FOOTPRINT, each=varying("rank", (0, 2, -1)), origin=-1),
    of("percentile_filter", [integers(IMAGE, np.int16, -99)], -30, 7),
    of("minimum_filter", [IMAGE], (2, 23), each=EDGES, cval=-1.5),
    of("maximum_filter", [BYTES], footprint=FOOTPRINT, origin=(1, -2)),
    of("maximum_filter1d", [BYTES], 3, mode="constant", cval=-1),
    of("grey_erosion", [IMAGE], footprint=FOOTPRINT, structure=WEIGHTS),
    of("grey_dilation", [IMAGE], each=[{"size": (2, 4)}, {"structure": WEIGHTS}], origin=(0, 1)),
    of("grey_opening", [BYTES], structure=9 * WEIGHTS),
    of("grey_closing", [IMAGE], footprint=FOOTPRINT),
]
BINARY = [
    of("binary_erosion", [mask(IMAGE, 0.9)], each=varying("border_value", (0, 1)), is_quick=True),
    of("binary_dilation", [mask(FIELD, 0.03)], FOOTPRINT, 2, mask(FIELD, 0.7, 1), origin=(0, 1)),
    of("binary_opening", [mask(FIELD, 0.8)], each=varying("structure", (None, np.ones((2, 3))))),
    of("binary_closing", [mask((6, 7, 3), 0.3)], iterations=2, axes=(0, 1)),
    of("binary_erosion", [mask(FIELD, 0.97)], None, 0, mask(FIELD, 0.55, 1), about="to the end"),
    of("binary_propagation", [mask(FIELD, 0.02)], mask=mask(FIELD, 0.55, 1)),
    of(
        "binary_propagation",
        [mask(FIELD, 0.02)],
        np.ones((2, 2)),
        ~spiral(71)[:60],
        about="lopsided",
    ),
    of("binary_fill_holes", [mask(FIELD, 0.55)], each=varying("structure", (None, SQUARE))),
    of("binary_fill_holes", [spiral(101)], about="open spiral"),
    of("binary_fill_holes", [sealed(spiral(101))], about="sealed spiral"),
]
REGIONAL = [
    of("label", [mask(FIELD, 0.58)]),
    of("label", [mask(FIELD, 0.42)], SQUARE, about="with diagonals"),
    of("label", [spiral(301)], each=varying("structure", (None, SQUARE)), about="spiral"),
    of("label", [spiral(41)], [[1, 1, 0], [0, 1, 0], [0, 1, 1]], np.int16, about="with no rows"),
    of("label", [mask((9, 10, 11), 0.3)], about="volume"),
    of("label", [mask(50, 0.6)], about="line"),
    of("sum_labels", [BYTES, REGIONS], each=varying("index", (None, 2, INDEX))),
    *(of(name, [IMAGE, REGIONS], INDEX) for name in ("mean", "standard_deviation", "maximum")),
    *(
        of(name, [10**18 + 256 * BYTES.astype(np.int64) ** 2, REGIONS], INDEX, about="of int64")
        for name in ("sum_labels", "mean")
    ),
    of("variance", [10**12 + BYTES.astype(np.int64), REGIONS], INDEX, about="of int64"),
    of("minimum", [BYTES, REGIONS], INDEX),
    Case(
        "center_of_mass",
        lambda xp, x, regions: (
            xp.asarray(xp.ndimage.center_of_mass(x, regions, INDEX)),
            *xp.ndimage.center_of_mass(x),
        ),
        [BYTES, REGIONS],
    ),
    of("distance_transform_edt", [mask((70, 90), 0.995)], return_indices=True, tolerance=2e-7),
    of("distance_transform_edt", [mask((9, 10, 11), 0.98)], (1.3, 0.7, 2), about="sampling"),
    of("distance_transform_edt", [np.ones(IMAGE, bool)], return_indices=True, about="no zero"),
]
SPLINES = [
    *(
        of(
            "map_coordinates",
            [WIDE, HALVES],
            each=varying("order", (0, 3)),
            mode=mode,
            cval=2,
            about=mode,
        )
        for mode in SPLINE_MODES
    ),
    of("map_coordinates", [WIDE, HALVES / 3], each=varying("order", (1, 2, 5)), about="orders"),
    of("map_coordinates", [IMAGE, np.float32([[np.nan, np.inf, 1], [1, 1, 1]])], about="NaN"),
    of("spline_filter", [WIDE], each=varying("mode", ("mirror", "reflect", "grid-wrap"))),
    of("affine_transform", [IMAGE], MATRIX, (1, -2), (5, 6), each=varying("prefilter", (1, 0))),
    of(
        "affine_transform",
        [IMAGE],
        each=varying("matrix", ([0.5, 2], np.eye(3) + np.eye(3, k=2))),
        about="forms",
    ),
    of("rotate", [IMAGE], each=varying("angle", (33, -90))),
    of("rotate", [(6, 3, 7)], 200, (2, 0), False, order=1, about="axes"),
    of("shift", [IMAGE], (0.3, -2)),
    of("zoom", [IMAGE], (1.7, 0.6), each=varying("grid_mode", (False, True)), mode="nearest"),
    of("zoom", [BYTES], 2, each=varying("order", (0, 1)), about="bytes"),
]
CASES = [*FILTERS, *RANKS, *BINARY, *REGIONAL, *SPLINES]

import image_references as reference
import numpy as np
import pytest
from support import (
    assert_identical,
    assert_matches,
    baseline_textures,
    counting,
    sample,
    textures_in_use,
)
from table import REAL

import pykernels as pk

MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
METHODS = ("bilinear", "nearest")
CHANNELS = (1, 2, 3, 4, 5)  # each packs into texels in its own way
# No place that it gives lies halfway between two pixels.
TURN = np.float32([[1.313, 0.717, -9.1003], [-0.811, 1.219, 2.2007]])
BOXES = np.float32([[0, 0, 1, 1], [0.11, 0.23, 0.77, 0.91], [0.9, 0.8, -0.31, 1.27]])
IMAGE = np.ones((4, 5, 3), np.float32)


@pytest.mark.parametrize("channels", CHANNELS)
@pytest.mark.parametrize("method", METHODS)
def test_resize(method, channels):
    images = sample((2, 6, 7, channels))
    for size in [(6, 7), (1, 1), (3, 21), (13, 4)]:
        for corners, alignment in [(False, "edges"), (True, "corners")]:
            actual = pk.image.resize(images, size, method, align_corners=corners)
            assert_matches(actual, reference.resize(images, size, method, alignment), atol=2e-6)


def test_resize_follows_the_half_pixel_convention():
    assert_matches(pk.image.resize(np.float32([[0, 4, 12]]), (1, 6)), [[0.0, 1, 3, 6, 10, 12]])


def test_a_long_row_is_sampled_at_exact_places():
    sources, targets = 100_003, 70_001
    actual = pk.image.resize(np.arange(sources, dtype=np.int64)[None], (1, targets), "nearest")
    assert_identical(
        actual, (2 * np.arange(targets, dtype=np.int64)[None] + 1) * sources // (2 * targets)
    )


@pytest.mark.parametrize("dtype", [*REAL, np.bool_])
def test_only_blending_changes_the_dtype(dtype):
    image = sample((3, 5, 3), dtype)
    assert_identical(pk.image.resize(image, (6, 5), "nearest"), image.repeat(2, 0))
    assert_identical(pk.image.resize(image, (3, 5)), pk.astype(image, float).numpy())


def test_special_values_reach_only_the_pixels_that_they_are_part_of():
    image = np.float32([[1, np.nan, 2, np.inf, np.inf, 3, -np.inf]])
    expected = [[1, *[np.nan] * 3, 2, *[np.inf] * 5, 3, -np.inf, -np.inf]]
    assert_identical(pk.image.resize(image, (1, 13), align_corners=True), expected)


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("method", METHODS)
def test_warp_modes(method, mode):
    for shape in [(2, 5, 6, 3), (1, 1, 2, 3)]:
        images = sample(shape)
        actual = pk.image.affine_warp(images, TURN, (9, 14), method, mode=mode, fill=7)
        assert_matches(actual, reference.warp(images, TURN, (9, 14), method, mode, 7), atol=3e-5)


@pytest.mark.parametrize("channels", [1, 4, 5])
def test_a_perspective_for_each_image(channels):
    images = sample((2, 8, 9, channels))
    matrices = np.float32([np.eye(3), [[1, 0.2, -1], [0.1, 0.9, 0], [0.02, 0.03, 1.1]]])
    expected = reference.warp(images, matrices, (8, 9), "bilinear", "constant")
    assert_matches(pk.image.affine_warp(images, matrices), expected, atol=3e-5)


def test_lost_places_take_the_fill_colour():
    for entry in (np.nan, np.inf, 1e30):
        warped = pk.image.affine_warp(IMAGE, [[1, 0, entry], [0, 1, 0]], fill=[2, 3, 4])
        assert_identical(warped, IMAGE * [2, 3, 4])


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("method", METHODS)
def test_crop_and_resize(method, channels):
    images, indices = sample((2, 9, 11, channels)), [1, 0, -1]
    for size in [(4, 7), (1, 3)]:
        actual = pk.image.crop_and_resize(images, BOXES, size, method, box_indices=indices, fill=5)
        expected = reference.crop_and_resize(images, BOXES, indices, size, method, 5)
        assert_matches(actual, expected, atol=2e-5)


def test_crop_is_a_view():
    image = pk.zeros((4, 5, 3))
    pk.image.crop(image, 1, 2, 2, 3)[...] = 1
    assert_identical(image, np.pad(np.ones((2, 3, 3)), ((1, 1), (2, 0), (0, 0))))


@pytest.mark.slow
@pytest.mark.parametrize("channels", CHANNELS)
def test_filter_sizes(channels):
    images = sample((2, 6, 7, channels))
    for shape in [(3, 3), (2, 4), (1, 9), (5, 2), (6, 1)]:
        kernel = sample(shape, seed=1)
        expected = reference.correlate(images, kernel, "reflect")
        assert_matches(pk.image.filter2d(images, kernel), expected, atol=1e-5)


@pytest.mark.parametrize("mode", MODES)
def test_filter_modes_with_a_kernel_larger_than_the_image(mode):
    images, kernel = sample((1, 3, 2, 3)), sample((9, 7), seed=1)
    actual = pk.image.filter2d(images, kernel, mode=mode, fill=2)
    assert_matches(actual, reference.correlate(images, kernel, mode, 2), atol=2e-5)


def test_gaussian_blur():
    images = sample((1, 12, 13, 3), np.uint8)
    blur, expected = pk.image.gaussian_blur, reference.gaussian_blur
    assert_matches(blur(images, 1.3), expected(images, (1.3, 1.3), (5, 5), "reflect"))
    assert_matches(blur(images, (0.5, 2), mode="wrap"), expected(images, (0.5, 2), (2, 8), "wrap"))
    assert_identical(blur(images, 0), images.astype(np.float32))


@pytest.mark.parametrize("channels", [1, 3])
def test_a_filter_pads_once_at_any_width(channels):
    for width in range(4, 8):
        image = pk.asarray(sample((5, width, channels)))
        draws = pk.explain(pk.image.filter2d(image, np.ones((3, 3))) + 1).draws
        # Only rows that end within a texel need a last draw, to close them up.
        assert len(draws) == 2 + (width % 4 > 0)


def test_sigma_and_matrix_can_change_under_jit():
    @pk.jit
    def effect(images, sigma, matrix):
        return pk.image.affine_warp(pk.image.gaussian_blur(images, sigma, radius=3), matrix)

    images = sample((1, 12, 13, 3))
    for sigma, matrix in [(0.7, TURN), (2.0, TURN / 2)]:
        blurred = reference.gaussian_blur(images, (sigma, sigma), (3, 3), "reflect")
        expected = reference.warp(blurred, matrix, (12, 13), "bilinear", "constant")
        assert_matches(effect(pk.asarray(images), sigma, pk.asarray(matrix)), expected, atol=1e-5)


@pytest.mark.slow
def test_under_each_flag(each_flag_setting):
    images, kernel = sample((1, 80, 75, 3)), sample((3, 3), seed=1)
    actual = pk.image.resize(pk.image.filter2d(pk.asarray(images) + 1, kernel), (90, 70))
    filtered = reference.correlate(images + 1, kernel, "reflect")
    assert_matches(actual, reference.resize(filtered, (90, 70), "bilinear", "edges"), atol=2e-5)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: pk.image.resize(x, (4, 5)),
        lambda x: pk.image.affine_warp(x, np.eye(2, 3)),
        lambda x: pk.image.filter2d(x, [[1]]),
        lambda x: pk.image.crop(x, 0, 0, 4, 5),
    ],
)
def test_each_rank_and_empty_batches_keep_their_shape(call):
    for shape in [(4, 5), (4, 5, 3), (0, 4, 5, 3), (4, 5, 0)]:
        assert_identical(call(sample(shape)), sample(shape))


def test_a_matrix_or_a_small_kernel_from_the_host_needs_no_texture():
    image = pk.asarray(IMAGE)
    before = baseline_textures()
    pending = pk.image.filter2d(pk.image.affine_warp(image, TURN, fill=[1, 2, 3]), np.ones((7, 7)))
    assert textures_in_use() <= before
    assert all(draw.operations != ("literal",) for draw in pk.explain(pending).draws)


def test_a_resize_fuses_with_the_work_around_it():
    image = pk.asarray(sample((8, 8, 3), np.uint8))
    with counting() as change:
        pk.eval(pk.image.resize(image, (5, 5)) / 255 - 0.5)
    assert change.draws == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.image.resize(np.ones(4), (2, 2)), ValueError, r"resize: an image .* \(4,\)"),
        (lambda: pk.image.resize(IMAGE, (0, 2)), ValueError, r"not \(0, 2\)"),
        (lambda: pk.image.resize(IMAGE, 3), ValueError, r"\(height, width\)"),
        (lambda: pk.image.resize(IMAGE[:0], (2, 2)), ValueError, "height and width are 1 to"),
        (lambda: pk.image.resize(IMAGE, (2, 2), "cubic"), ValueError, "not 'cubic'"),
        (lambda: pk.image.resize(IMAGE * 1j, (2, 2)), TypeError, "real images"),
        (lambda: pk.image.resize(IMAGE, (2**20, 2**20)), pk.OutOfMemoryError, "limit"),
        (lambda: pk.image.crop(IMAGE, 2, 0, 3, 1), ValueError, "do not lie within"),
        (lambda: pk.image.affine_warp(IMAGE, np.eye(2)), ValueError, "2 by 3"),
        (lambda: pk.image.affine_warp(IMAGE, TURN, fill=[1, 2]), ValueError, "3 channels"),
        (lambda: pk.image.crop_and_resize(IMAGE, BOXES[0], (2, 2)), ValueError, r"\(count, 4\)"),
        (
            lambda: pk.image.crop_and_resize(IMAGE, BOXES, (2, 2), box_indices=[0, 0, 1]),
            IndexError,
            "no image 1",
        ),
        (lambda: pk.image.filter2d(IMAGE, [1, 2]), ValueError, "kernel is 2-D"),
        (lambda: pk.image.filter2d(IMAGE, [[1]], mode="mirror"), ValueError, "not 'mirror'"),
        (lambda: pk.image.gaussian_blur(IMAGE, -1), ValueError, "not -1"),
        (lambda: pk.image.gaussian_blur(IMAGE, 1e9), ValueError, "radius"),
        (lambda: pk.image.gaussian_blur(IMAGE, (1, 2, 3)), ValueError, "a pair"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()

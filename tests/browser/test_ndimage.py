"""What SciPy cannot show of pk.ndimage. Its values are compared in tests/toolbox."""

import numpy as np
import pytest
from support import assert_matches, sample

import pykernels as pk
from pykernels import ndimage

slow = pytest.mark.slow
IMAGE, SHAPE = np.ones((4, 5), np.float32), (7, 10)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ndimage.gaussian_filter(IMAGE, 1, mode="edge"), ValueError, "'nearest'"),
        (lambda: ndimage.gaussian_filter(IMAGE, (1, 2, 3)), ValueError, "each of 2 axes"),
        (lambda: ndimage.gaussian_filter(IMAGE, -1), ValueError, "not negative"),
        (lambda: ndimage.gaussian_filter(IMAGE, 1e9), ValueError, "1,048,576"),
        (lambda: ndimage.gaussian_filter(IMAGE, 1, output=IMAGE), TypeError, "NumPy array"),
        (lambda: ndimage.sobel(IMAGE, output=pk.zeros(3)), ValueError, "shape"),
        (lambda: ndimage.correlate(IMAGE, [1, 2]), ValueError, "needs 2 axes"),
        (lambda: ndimage.correlate(IMAGE, IMAGE, origin=2), ValueError, "origin"),
        (lambda: ndimage.correlate(IMAGE, IMAGE, axes=(1, 0)), ValueError, "in order"),
        (lambda: ndimage.median_filter(IMAGE), ValueError, "size or a footprint"),
        (lambda: ndimage.median_filter(IMAGE, 3, mode=["wrap"] * 2), TypeError, "separable"),
        (lambda: ndimage.median_filter(IMAGE * 1j, 3), TypeError, "real"),
        (lambda: ndimage.minimum_filter(IMAGE, footprint=0 * IMAGE), ValueError, "no true"),
        (lambda: ndimage.rank_filter(IMAGE, 9, 3), ValueError, "rank 9"),
        (lambda: ndimage.binary_erosion(IMAGE, mask=IMAGE.T), ValueError, "mask"),
        (lambda: ndimage.label(IMAGE, np.tri(3)), ValueError, "symmetric"),
        (lambda: ndimage.distance_transform_edt(IMAGE, 0), ValueError, "positive"),
        (lambda: ndimage.map_coordinates(IMAGE, [[1.0]]), ValueError, "for each axis"),
        (lambda: ndimage.affine_transform(IMAGE, np.ones((3, 3))), ValueError, "last row"),
        (lambda: ndimage.zoom(IMAGE, 2, order=6), ValueError, "0 to 5"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_empty_arrays():
    empty = np.zeros((0, 3), np.float32)
    labels, count = ndimage.label(empty)
    results = [
        labels,
        ndimage.gaussian_filter(empty, 1),
        ndimage.median_filter(empty, 3),
        ndimage.binary_fill_holes(empty),
        ndimage.distance_transform_edt(empty),
        ndimage.shift(empty, 1),
    ]
    assert [result.shape for result in results] == [empty.shape] * len(results)
    assert int(count) == 0
    assert ndimage.center_of_mass(IMAGE, IMAGE, []).shape == (0, 2)


@slow
def test_faults_that_only_the_gpu_sees():
    with pytest.raises(OverflowError, match="does not fit"):
        ndimage.label(np.arange(600) % 2, output=np.uint8)[0].numpy()
    with pytest.raises(ValueError, match="coordinates within"):
        ndimage.map_coordinates(IMAGE[0], np.float32([[3e9]]), order=0, mode="wrap").numpy()
    with pytest.raises(ValueError, match="never settles"):
        ndimage.binary_dilation([1, 0], [1, 0, 1], iterations=0)


@slow
def test_find_objects():
    boxes = ndimage.find_objects(np.int32([[0, 3, 3], [1, 3, 0], [1, 0, -1]]))
    assert boxes == [np.s_[1:3, 0:1], None, np.s_[0:2, 1:3]]


@slow
def test_labelling_reads_nothing_under_jit():
    def measure(x):
        labels, count = ndimage.label(ndimage.binary_fill_holes(x > 0))
        return labels, count, ndimage.distance_transform_edt(labels)

    fast = pk.jit(measure)
    for seed in range(2):
        x = pk.asarray(sample(SHAPE, seed=seed))
        for actual, expected in zip(fast(x), measure(x), strict=True):
            assert_matches(actual, expected.numpy())


@slow
@pytest.mark.parametrize(
    "function",
    [
        lambda x, p: ndimage.median_filter(x, 3),
        lambda x, p: ndimage.gaussian_filter(x, abs(p[0, 0]), radius=2, axes=1),
        lambda x, p: ndimage.grey_dilation(x, structure=p),
        lambda x, p: ndimage.label(x > 0)[0],
        lambda x, p: ndimage.distance_transform_edt(x > 0),
        lambda x, p: ndimage.map_coordinates(x, 3 * abs(p), order=1),
        lambda x, p: ndimage.map_coordinates(x, IMAGE[:2] * 1.3, order=1),
    ],
)
def test_vmap(function):
    images, parameters = pk.asarray(sample((3, *SHAPE))), pk.asarray(sample((3, 2, 3), seed=1))
    pairs = zip(images.numpy(), parameters.numpy(), strict=True)
    expected = [function(pk.asarray(x), pk.asarray(p)).numpy() for x, p in pairs]
    assert_matches(pk.vmap(function)(images, parameters), np.stack(expected))

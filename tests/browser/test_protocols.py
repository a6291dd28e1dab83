import copy
import io
import pickle

import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample
from table import Row, check, each_row

import pykernels as pk

# The main namespace of the Array API standard, 2024.12, less the dtypes that the GPU lacks.
ARRAY_API = """
    abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2
    atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
    bool broadcast_arrays broadcast_to can_cast ceil clip complex64 concat conj copysign cos cosh
    count_nonzero cumulative_prod cumulative_sum diff divide e empty empty_like equal exp
    expand_dims expm1 eye finfo flip float32 floor floor_divide from_dlpack full full_like greater
    greater_equal hypot iinfo imag inf int32 isdtype isfinite isinf isnan less less_equal linspace
    log log10 log1p log2 logaddexp logical_and logical_not logical_or logical_xor matmul
    matrix_transpose max maximum mean meshgrid min minimum moveaxis multiply nan negative newaxis
    nextafter nonzero not_equal ones ones_like permute_dims pi positive pow prod real reciprocal
    remainder repeat reshape result_type roll round searchsorted sign signbit sin sinh sort sqrt
    square squeeze stack std subtract sum take take_along_axis tan tanh tensordot tile tril triu
    trunc uint32 uint8 unique_all unique_counts unique_inverse unique_values unstack var vecdot
    where zeros zeros_like
"""
MATRIX = {"shapes": [(5, 5)], "dtypes": [np.float32], "special": False, "atol": 1e-5}
METHODS = """
    all any argmax argmin argsort conj cumprod cumsum diagonal flatten max mean min nonzero prod
    ravel round squeeze std sum trace var
"""


@each_row(
    [
        *(
            Row(name, lambda xp, a, name=name: getattr(a, name)(), **MATRIX)
            for name in METHODS.split()
        ),
        Row(
            "arguments",
            lambda xp, a: [a.sum(0), a.max(axis=1, keepdims=True), a.clip(0, 1)],
            **MATRIX,
        ),
        Row(
            "rearranging",
            lambda xp, a: [a.swapaxes(0, 1), a.mT, a.take([1], 0), a.repeat(2)],
            **MATRIX,
        ),
        Row("products", lambda xp, a: [a @ a, a.dot(a[0]), *divmod(a, 2)], **MATRIX),
        Row("parts", lambda xp, a: [a.real, a.imag], dtypes=[np.float32, np.complex64]),
    ]
)
def test_methods(row):
    check(row)


def test_in_place_methods():
    data = sample((3, 4))
    x = pk.asarray(data)
    for array in (x, data):
        array.sort()
        array[1].fill(2)
    assert_identical(x, data)
    with pytest.raises(ValueError, match="read-only"):
        pk.asarray([1j]).real[0] = 2


def test_numpys_functions_stay_on_the_gpu():
    def work(a):
        return [
            np.exp(a),
            np.sum(a, axis=0),
            np.ones(3, np.float32) * a - np.float64(2),
            np.concatenate([a, np.zeros((1, 3), np.float32)]),
            np.linalg.norm(a),
            np.fft.rfft(a),
            np.add.reduce(a),
            np.multiply.accumulate(a, axis=1),
            np.add(a, 1, where=a > 0, out=a * 2),
            np.subtract.outer(a[0], a[1]),
            np.where(a > 0, a, 0),
        ]

    data = sample((4, 3))
    with counting() as change:
        results = work(pk.asarray(data))
    assert change.downloads == 0
    for actual, expected in zip(results, work(data), strict=True):
        assert_matches(actual, expected)


def test_out_takes_an_array_on_the_gpu_only():
    x, host = pk.asarray([1.0, 2.0]), np.ones(2)
    assert np.multiply(x, 2, out=x) is x
    assert x.tolist() == [2, 4]
    with pytest.raises(TypeError, match="cannot be written into a NumPy array"):
        host += x


def test_what_has_no_gpu_version_raises_and_downloads_nothing():
    x = pk.asarray([1.0, 2.0])
    with counting() as change:
        for call in (
            lambda: np.shares_memory(x, x),
            lambda: np.isnat(x),
        ):
            with pytest.raises(TypeError, match="no GPU version"):
                call()
        with pytest.raises(TypeError, match="signature"):
            np.exp(x, signature="f->f")
    assert change.downloads == 0


def test_a_list_of_arrays_is_stacked_on_the_gpu():
    x = pk.asarray([1.0, 2.0])
    with counting() as change:
        stacked = pk.asarray([[x[0], 5], [-x[1], x[0]]])
    assert (change.downloads, stacked.tolist()) == (0, [[1, 5], [-2, 1]])


def test_pythons_habits():
    x = pk.asarray([[1.25, 2], [3, 4]])
    copies = [copy.copy(x), copy.deepcopy([x])[0], pickle.loads(pickle.dumps(x))]
    file = io.BytesIO()
    np.save(file, x)
    assert (f"{x[0, 0]:.1f}|{x[1]}", round(x[0, 0]), 3 in x, 5 in x) == (
        "1.2|[3. 4.]",
        1,
        True,
        False,
    )
    assert None not in x
    x[...] = 0
    file.seek(0)
    for saved in (*copies, pk.asarray(np.load(file))):
        assert_identical(saved, [[1.25, 2], [3, 4]])


def test_the_array_api_namespace():
    x = pk.asarray([1], device="webgl")
    xp = x.__array_namespace__(api_version="2024.12")
    assert [name for name in ARRAY_API.split() if not hasattr(xp, name)] == []
    info = xp.__array_namespace_info__()
    assert info.default_device() == x.device == x.to_device(x.device).device
    assert info.default_dtypes()["integral"] == x.dtype
    assert list(info.dtypes(kind="unsigned integer")) == ["uint8", "uint16", "uint32", "uint64"]
    assert np.from_dlpack(x, device="cpu").tolist() == [1]

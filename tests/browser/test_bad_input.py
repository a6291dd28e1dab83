import numpy as np
import pytest

import pykernels as pk


def ones(*shape, dtype=np.float32):
    return pk.asarray(np.ones(shape, dtype))


def mirror_pad(x, paddings, mode):
    return pk.run_kernel("MirrorPad", {"x": x}, {"paddings": paddings, "mode": mode})


CASES = [
    (lambda: ones(2, 3) + ones(4), ValueError, r"add: shapes \(2, 3\) and \(4,\) do not broadcast"),
    (lambda: ones(6).reshape(4, -1), ValueError, "6 elements"),
    (lambda: ones(3)[3], IndexError, "index 3 is out of bounds for axis 0 with size 3"),
    (lambda: ones(3)[0, 0], IndexError, "too many indices"),
    (lambda: ones(3)[1.0], IndexError, "valid indices"),
    (lambda: ones(3).__setitem__(..., ones(2, 3)), ValueError, "cannot be assigned"),
    (lambda: ones(3, dtype=int).__iadd__(0.5), TypeError, "cannot be stored as int32"),
    (lambda: ones(3, dtype=np.uint8) + 256, OverflowError, "256 does not fit in uint8"),
    (lambda: ones(3, dtype=int) ** -1, ValueError, "negative integer powers"),
    (lambda: ones(3) & 1, TypeError, "bitwise_and"),
    (lambda: bool(ones(2)), ValueError, "exactly one element"),
    (lambda: ones(*(1,) * 9), ValueError, "at most 8 axes"),
    (lambda: ones(2**16, 1) + ones(2**16), pk.OutOfMemoryError, "the limit is"),
    (lambda: pk.asarray([[1, 2], [3]]), ValueError, "ragged"),
    (lambda: pk.asarray(["1", "2"]), TypeError, "text"),
    (lambda: pk.asarray([1, None]), TypeError, "dtype object"),
    (lambda: pk.asarray([2**31], pk.int32), OverflowError, "does not fit in int32"),
    (lambda: pk.asarray([2**70]), OverflowError, "does not fit in int64"),
    (lambda: pk.asarray(np.ma.array([1, 2], mask=[0, 1])), TypeError, "mask"),
    (lambda: pk.asarray([1], dtype="datetime64[s]"), TypeError, "datetime64"),
    (lambda: pk.pad(ones(3), -1), ValueError, "negative"),
    (lambda: pk.pad(ones(0), 1, "reflect"), ValueError, "empty axis 0"),
    (lambda: pk.run_kernel("Rellu", {}), ValueError, "did you mean 'Relu'"),
    (lambda: pk.run_kernel("Relu", {"y": 1}), TypeError, "no input 'y'"),
    (lambda: pk.run_kernel("Add", {"a": 1}), TypeError, "needs the input 'b'"),
    (lambda: pk.run_kernel("LRN", {"x": 1}, {"radius": 1}), TypeError, "no attribute 'radius'"),
    (lambda: pk.run_kernel("LRN", {"x": ones(2, 3)}), ValueError, "must have rank 4"),
    (lambda: mirror_pad(ones(3), [(3, 0)], "reflect"), ValueError, "at most 2"),
    (lambda: mirror_pad(ones(3), [(0, 4)], "symmetric"), ValueError, "at most 3"),
    (lambda: mirror_pad(ones(3), [(0, 1)], "wrap"), ValueError, "'reflect' or 'symmetric'"),
]


@pytest.mark.parametrize(("call", "error", "message"), CASES)
def test_the_call_raises_an_error_that_names_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()

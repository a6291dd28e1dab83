"""Complex numbers in Python kernels. The same function in plain Python says what they give."""

import cmath
import math

import numpy as np
import pytest

import pykernels as pk

slow = pytest.mark.slow
TURN = cmath.exp(0.1j)
Z = np.array([0.3 + 0.4j, -1.2 + 0.1j, 0.7 - 2j, -0.5 - 0.25j, 2 + 0j, 0.1j])
W = np.roll(Z, 1) + 0.25
BOTH = pytest.mark.parametrize("dtype", [np.complex64, np.complex128])


def assert_close(actual, expected, dtype):
    actual, expected = np.asarray(actual), np.asarray(expected)
    wanted = {"c": dtype, "f": np.finfo(dtype).dtype}.get(expected.dtype.kind, actual.dtype)
    assert (actual.dtype, actual.dtype.kind) == (wanted, expected.dtype.kind)
    tolerance = 30 * np.finfo(dtype).eps
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def check(function, dtype):
    z, w = Z.astype(dtype), W.astype(dtype)
    expected = list(zip(*map(function, z.tolist(), w.tolist()), strict=True))
    kernel = pk.kernel(lambda a, b: function(a[pk.index()], b[pk.index()]))
    for run in (kernel, kernel.simulate):
        for pair in zip(run(z, w), expected, strict=True):
            assert_close(*pair, dtype)


def arithmetic(z, w):
    mixed = 0.1 - z * 3 + (2 - 0.3j) * w / 7 + z.real * w.imag * TURN - (-z).conjugate()
    return mixed + z * w + 1 / z, complex(z.imag, abs(w)) + z**2 / w + complex(z)


def powers(z, w):
    return (z**w + z**-3 + (z if z.imag < 0 else -4.0 + 0j) ** 0.5 + 2**z + w**0,)


def truths(z, w):
    found = (z == 2) + 2 * (z != w) + 4 * (z in (-0.5 - 0.25j, 3)) + 8 * bool(z - 2)
    return (found + 16 * cmath.isfinite(z) + 32 * cmath.isclose(z, z + 1e-3, rel_tol=1e-3),)


def joins(z, w):
    total, terms = 0, [0j] * 3
    for k in range(3):
        terms[k] = z * k if z.real > 0 else -1.0
        total = total * w + terms[k]
    return total + sum(terms), z if z.imag < 0 else 2


def exponentials(z, w):
    r, phi = cmath.polar(z)
    return cmath.exp(z) + cmath.log(w, 3) + cmath.sqrt(-abs(z)), cmath.rect(r, phi + math.pi / 3)


def circular(z, w):
    direct = cmath.sin(z) + cmath.cos(w) * cmath.tan(z) + cmath.log10(z)
    return direct, cmath.sinh(w) + cmath.cosh(z) * cmath.tanh(w)


def inverses(z, w):
    first = cmath.asin(z) + 2 * cmath.acos(w) + 3 * cmath.atan(z)
    return first, cmath.asinh(w) + 2 * cmath.acosh(z) + 3 * cmath.atanh(z)


def test_an_escape_time_loop():
    def escape(c, steps: int):
        z = 0
        for step in range(steps):
            z = z * z + c
            if abs(z) > 2:
                return z, step
        return z, steps

    z, steps = pk.elementwise_kernel(escape)(Z.astype(np.complex64), 4)
    expected = [escape(c, 4) for c in Z.tolist()]
    assert_close(z, [pair[0] for pair in expected], np.complex64)
    assert steps.tolist() == [pair[1] for pair in expected]


@slow
@BOTH
@pytest.mark.parametrize("function", [arithmetic, truths, joins])
def test_operators(function, dtype):
    check(function, dtype)


@slow
@pytest.mark.parametrize("function", [powers, exponentials, circular, inverses])
def test_functions(function):
    check(function, np.complex64)


@slow
@BOTH
def test_pythons_complex_numbers_take_the_width_that_they_meet(dtype):
    def function(x, gain):
        return x * gain + TURN + 0.1j

    x = Z.real.astype(np.finfo(dtype).dtype)
    expected = function(x.astype(float), 0.1 - 0.7j)
    kernel = pk.kernel(lambda a, gain: function(a[pk.index()], gain))
    for run in (kernel, kernel.simulate, pk.jit(kernel), pk.elementwise_kernel(function)):
        assert_close(run(x, 0.1 - 0.7j), expected, dtype)
        assert_close(run(x, np.array(0.1 - 0.7j)), expected, dtype)


@slow
def test_where_python_raises_both_give_infinities():
    kernel = pk.kernel(lambda a: ((1 + 1j) / a[pk.index()], cmath.log(a[pk.index()])))
    for run in (kernel, kernel.simulate):
        quotient, logarithm = run(np.complex64([0]))
        assert quotient.item() == complex(math.inf, math.inf)
        assert logarithm.item() == -math.inf


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda z: z < 1, "cannot be compared"),
        (lambda z: z // 2, "// takes no complex"),
        (lambda z: ~z, "takes ints"),
        (lambda z: math.sin(z), "function of cmath"),
        (lambda z: max(z, 1), "needs a real number"),
        (lambda z: int(z), "needs a real number"),
        (lambda z: pk.float32(z), "needs a real number"),
        (lambda z: pk.vec2(z).x, "needs a real number"),
        (lambda z: (pk.vec2(1) * z).x, "vector cannot meet"),
    ],
)
def test_what_complex_numbers_lack(function, message):
    with pytest.raises(pk.KernelError, match=message):
        pk.elementwise_kernel(function)(1j)

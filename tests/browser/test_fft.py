import numpy as np
import pytest
from support import assert_identical, assert_matches, counting, sample
from table import ALL, Row, check, each_row

import pykernels as pk

ONE_AXIS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
SEVERAL_AXES = [name + form for name in ONE_AXIS[:4] for form in "2n"]


def signal_for(name, shape):
    return sample(shape, np.float32 if name.startswith(("rfft", "ihfft")) else np.complex64)


def assert_transform(name, data, *arguments, **keywords):
    """Every result is within a few roundings of float64's, relative to their typical size."""
    expected = getattr(np.fft, name)(data + np.float64(0), *arguments, **keywords)
    actual = getattr(pk.fft, name)(pk.asarray(data), *arguments, **keywords)
    typical = np.sqrt(np.mean(abs(expected) ** 2)) if expected.size else 0
    assert_matches(actual, expected, rtol=5e-7, atol=1.5e-6 * typical)


@pytest.mark.slow
@pytest.mark.parametrize("length", [1, 2, 3, 7, 12, 16, 17, 45, 61, 67, 134, 256, 1000, 4096])
@pytest.mark.parametrize("name", ["fft", "rfft"])
def test_lengths(name, length):
    assert_transform(name, signal_for(name, (3, length)))


def test_a_prime_length_whose_squares_pass_32_bits():
    assert_transform("fft", signal_for("fft", 65537))


@pytest.mark.parametrize("name", ONE_AXIS)
def test_axis_length_and_norm(name):
    data = signal_for(name, (3, 9, 4))
    assert_transform(name, data)
    for axis, n, norm in [
        (0, 4, "ortho"),
        (1, None, "forward"),
        (-2, 3, "backward"),
        (1, 67, None),
    ]:
        assert_transform(name, data, n, axis, norm)


@pytest.mark.parametrize("name", SEVERAL_AXES)
def test_several_axes(name):
    data = signal_for(name, (3, 4, 9))
    assert_transform(name, data)
    assert_transform(name, data, (4, 3), (2, 0), "ortho")
    assert_transform(name, data, s=(-1, -1), axes=(0, 1), norm="forward")


@pytest.mark.parametrize("dtype", ALL)
def test_any_dtype_is_transformed(dtype):
    for name in ("fft", "irfft"):
        assert_transform(name, sample((3, 16), dtype))


@pytest.mark.parametrize("name", ONE_AXIS)
def test_empty_arrays(name):
    assert_transform(name, signal_for(name, (0, 6)))
    result = getattr(pk.fft, name)(signal_for(name, (2, 0)), 4)
    assert result.size and not result.numpy().any()


def test_under_each_flag(each_flag_setting):
    data = sample((5, 1024))
    assert_matches(pk.fft.irfft(pk.fft.rfft(pk.asarray(data) + 1)), data + 1, atol=5e-6)


def test_constants_and_views_are_transformed():
    assert_identical(pk.fft.fft(pk.ones(16)), np.fft.fft(np.ones(16)))
    assert_identical(pk.fft.ifft(pk.full(16, 1j)), np.fft.ifft(np.full(16, 1j)))
    data = sample((16, 6), np.complex64)
    assert_matches(pk.fft.fft(pk.asarray(data).T[::2]), np.fft.fft(data.T[::2]), atol=1e-5)


@pytest.mark.parametrize("length", [16, 7, 67])
def test_a_nan_spoils_only_its_own_row(length):
    data = sample((3, length), np.complex64)
    data[1, 2] = np.nan
    result = pk.fft.fft(data).numpy()
    assert np.isnan(result[1]).all() and np.isfinite(result[::2]).all()


def test_passes_grow_as_the_logarithm():
    for length, draws in [(8, 1), (64, 2), (512, 3), (4096, 4)]:
        x = pk.asarray(sample((2, length, 2), np.complex64))
        with counting() as change:
            pk.eval(pk.fft.fft(x, axis=1))
        assert change.draws == draws


@each_row(
    [
        Row("fftshift", lambda xp, x: xp.fft.fftshift(x), shapes=[(0, 3), (7,), (3, 5, 6)]),
        Row("ifftshift", lambda xp, x: xp.fft.ifftshift(x, (0, -1)), shapes=[(3, 5, 7)]),
        Row("fftshift of one axis", lambda xp, x: xp.fft.fftshift(x, 1), shapes=[(3, 5)]),
    ]
)
def test_shifts(row):
    check(row)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(name):
    for n in (1, 2, 9, 10):
        assert_matches(getattr(pk.fft, name)(n, 0.3), getattr(np.fft, name)(n, 0.3))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.fft.fft(np.ones(4), 0), ValueError, "fft: .* at least 1 point, not 0"),
        (lambda: pk.fft.fft(np.ones(4), -1), ValueError, "not -1"),
        (lambda: pk.fft.irfft(np.ones(1)), ValueError, "irfft: .* not 0"),
        (lambda: pk.fft.fft(np.ones(4), 2.5), TypeError, "integer"),
        (lambda: pk.fft.fft(1.0), IndexError, "fft: axis -1"),
        (lambda: pk.fft.fft2(np.ones(4)), IndexError, "fft2: axis -2"),
        (lambda: pk.fft.fft(np.ones(4), norm="unit"), ValueError, "not 'unit'"),
        (lambda: pk.fft.rfft([1j, 2]), TypeError, "rfft takes real data"),
        (lambda: pk.fft.fftn(np.ones((2, 2)), (2,), (0, 1)), ValueError, "one size for each"),
        (lambda: pk.fft.rfftn(np.ones(4), axes=()), IndexError, "at least one axis"),
        (lambda: pk.fft.fftfreq(2.5), ValueError, "fftfreq: n must be"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()

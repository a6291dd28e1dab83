"""The parts of pk.ndimage that are worked out on the host."""

import numpy as np
import pytest

from pykernels.kernels.networks import sorting_network
from pykernels.kernels.stencil import _MOST_TAPS_IN_REGISTERS
from pykernels.ndimage.splines import _inverse_filter


def test_every_sorting_network_sorts():
    for wires in range(1, _MOST_TAPS_IN_REGISTERS + 1):
        rows = np.random.default_rng(wires).random((wires, 500))
        expected = np.sort(rows, axis=0)
        for a, b in sorting_network(wires):
            rows[a], rows[b] = np.minimum(rows[a], rows[b]), np.maximum(rows[a], rows[b])
        np.testing.assert_array_equal(rows, expected)


@pytest.mark.parametrize(
    ("order", "samples"),
    [(2, [1, 6, 1]), (3, [1, 4, 1]), (4, [1, 76, 230, 76, 1]), (5, [1, 26, 66, 26, 1])],
)
def test_a_prefilter_undoes_its_spline(order, samples):
    impulse = np.convolve(_inverse_filter(order, True), samples) / sum(samples)
    np.testing.assert_allclose(impulse, np.arange(impulse.size) == impulse.size // 2, atol=1e-14)

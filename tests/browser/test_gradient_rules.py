"""Each family of tests/gradients, against PyTorch in float64."""

import importlib
import pkgutil

import numpy as np
import pytest
from gradients import families
from gradients.case import differentiated, loss

import pykernels as pk

CHECKS = [
    pytest.param(
        *(family, case, order),
        id=f"{family}-{case.name}-{order}",
        marks=[pytest.mark.slow] if order > 1 or family != "views" else [],
    )
    for _, family, _ in pkgutil.iter_modules(families.__path__)
    for case in importlib.import_module(f"gradients.families.{family}").CASES
    for order in range(1, case.order + 1)
]


@pytest.mark.parametrize(("family", "case", "order"), CHECKS)
def test_gradient(family, case, order):
    arrays = case.arrays()

    def derivative(function):
        return pk.grad(lambda *inputs: loss(pk, function(*inputs)), differentiated(arrays))

    function = derivative(lambda *inputs: case.call(pk, *inputs))
    for _ in range(1, order):
        function = derivative(function)
    gradients = function(*map(pk.asarray, arrays))
    with np.load(f"gradients-{family}.npz") as references:
        for place, gradient in enumerate(gradients):
            expected = references[f"{case.name}/{order}/{place}"]
            assert gradient.shape == expected.shape
            margin = case.tolerance * np.abs(expected).max(initial=0)
            np.testing.assert_allclose(gradient.numpy(), expected, 0, margin, equal_nan=False)

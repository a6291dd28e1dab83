"""Each family of tests/toolbox, against SciPy."""

import importlib
import pkgutil

import numpy as np
import pytest
from support import OUR_DEFAULTS
from toolbox import families

import pykernels as pk

CHECKS = [
    pytest.param(
        family, case, id=f"{family}-{case.name}", marks=[] if case.is_quick else [pytest.mark.slow]
    )
    for _, family, _ in pkgutil.iter_modules(families.__path__)
    for case in importlib.import_module(f"toolbox.families.{family}").CASES
]


@pytest.mark.parametrize(("family", "case"), CHECKS)
def test_as_scipy(family, case):
    results = case.results(pk)
    has_doubles = any(array.dtype in (np.float64, np.complex128) for array in case.arrays())
    with np.load(f"toolbox-{family}.npz") as references:
        assert f"{case.name}/{len(results)}" not in references
        for place, result in enumerate(results):
            actual, expected = np.asarray(result), references[f"{case.name}/{place}"]
            assert actual.shape == expected.shape
            if actual.dtype != expected.dtype:
                assert not has_doubles
                assert actual.dtype == OUR_DEFAULTS.get(expected.dtype.name, expected.dtype)
            if expected.dtype.kind not in "fc":
                np.testing.assert_array_equal(actual, expected)
            elif case.is_relative_to_each:
                np.testing.assert_allclose(actual, expected, case.tolerance, 2.0**-126)
            else:
                largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
                np.testing.assert_allclose(actual, expected, 0, case.tolerance * largest)

import subprocess
import sys

import numpy as np
import pytest
from static_host import ONLY_LOOPBACK

from pykernels.host.browser import headless_browser
from pykernels.host.cache import PROJECT_ROOT


@pytest.fixture(scope="module")
def browser():
    with headless_browser(ONLY_LOOPBACK) as launched:
        yield launched


@pytest.fixture
def command(tmp_path):
    """Runs serve.py in a scratch folder."""

    def run(*arguments):
        words = [sys.executable, PROJECT_ROOT / "serve.py", *arguments]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=200)

    return run


@pytest.fixture
def assert_stylized():
    """Checks the photo example's bytes against the same steps in float64."""

    def check(actual, photo):
        padded = np.pad(photo, ((1, 1), (1, 1), (0, 0)), "reflect") / 255
        colours = padded / np.sqrt(0.05 + (padded**2).sum(-1, keepdims=True))
        level = np.log(np.clip((colours[2:, 2:] - colours[:-2, :-2]) ** 2, 1e-4, 1e-1))
        np.testing.assert_allclose(actual, 255 * (level - np.log(1e-4)) / np.log(1e3), atol=0.51)

    return check

"""The library on a page's main thread, through pytest-pyodide."""

from urllib.parse import urlsplit

import pytest
from pytest_pyodide import get_global_config, run_in_pyodide

from pykernels.host.server import serving
from pykernels.host.site import Site

get_global_config().set_load_pyodide_script(
    "chrome", 'let pyodide = await (await import("/webapp/boot.js")).bootPython();'
)


@pytest.fixture(scope="module")
def playwright_browsers(browser):
    return {"chrome": browser}


@pytest.fixture(scope="module")
def web_server_main():
    """The project's own server, since pytest-pyodide's listens on every interface."""
    site = Site()
    site.extras["module_test.html"] = b"<!doctype html><script>window.logs = []</script>"
    with serving(site) as url:
        yield urlsplit(url).hostname, urlsplit(url).port, None


@run_in_pyodide
def test_no_webgl2_is_explained_at_first_use_and_not_at_import(selenium_standalone):
    from pyodide.code import run_js

    run_js("OffscreenCanvas.prototype.getContext = () => null")  # as when the user turns it off
    import pykernels as pk

    try:
        pk.asarray([1, 2])
    except pk.WebGLUnavailableError as error:
        assert "hardware acceleration" in str(error)
    else:
        raise AssertionError("an array was made with no context")


@run_in_pyodide
async def read_both_ways(selenium, expected):
    import pykernels as pk

    x = pk.clip(pk.asarray([1.0, -2.0, 9.0]) * 2, 0, 5)
    assert (await x.numpy_async()).tolist() == expected
    assert x.tolist() == expected


def test_blocking_and_async_reads(selenium):
    read_both_ways(selenium, [2, 0, 5])
    with pytest.raises(AssertionError):  # shows that an async check in the page can fail
        read_both_ways(selenium, [2, 0, 6])

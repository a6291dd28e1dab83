import contextlib
import functools

import pytest
from disguises import HARDWARE_ADAPTER, launch_with_canvases
from static_host import ONLY_LOOPBACK

from pykernels.host.browser import headless_browser
from pykernels.host.playground import Playground
from pykernels.host.server import serving

from .visitor import Visitor, disguised

_FAKE_WEBCAM = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")


@pytest.fixture(scope="package")
def browser():
    with headless_browser(ONLY_LOOPBACK, *_FAKE_WEBCAM) as launched:
        yield launched


@pytest.fixture(scope="package")
def url():
    with serving(Playground()) as address:
        yield address


@pytest.fixture(scope="package")
def regulars(browser, url):
    """Gives the one visitor of each kind that `on` names."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def regular(kind):
            own, address, backend = browser, url, kind
            if kind == "hardware":
                own = stack.enter_context(launch_with_canvases(browser, *_FAKE_WEBCAM))
                address, backend = stack.enter_context(serving(disguised(HARDWARE_ADAPTER))), None
            context = stack.enter_context(own.new_context(viewport={"width": 1280, "height": 800}))
            return Visitor(context).arrive(address, backend)

        yield regular


@pytest.fixture
def visitor(request, regulars):
    """On a page that the tests share, since Python takes seconds to load. Each finds it as new."""
    regular = regulars(getattr(request, "param", "webgl"))
    yield regular
    regular.tidy_up()
    problems, regular.problems[:] = list(regular.problems), []
    assert problems == []


@pytest.fixture
def reader(newcomer, url):
    return newcomer().read(url)


@pytest.fixture
def newcomer(browser):
    """Makes visitors who have opened nothing yet, from the options of a browser context."""
    visitors = []
    with contextlib.ExitStack() as stack:

        def make(**options):
            visitors.append(Visitor(stack.enter_context(browser.new_context(**options))))
            return visitors[-1]

        yield make
    assert [problem for each in visitors for problem in each.problems] == []

"""Runs TensorFlow.js's op specs through `pk.run_kernel`, and checks the list of known failures."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from pykernels.host.browser import headless_browser
from pykernels.host.bytecode import add_bytecode
from pykernels.host.cache import PROJECT_ROOT, HostError
from pykernels.host.server import serving
from pykernels.host.site import Site, files_under

from . import cores
from .environment import TESTS, install_runtime
from .tfjs_specs import spec_bundle

FOLDER = TESTS / "conformance"
KNOWN_FAILURES = FOLDER / "known_failures.json"  # from each reason to the specs that fail for it
SPEC_COUNT = 3501
_SPECS_IN_A_RUN = 32  # neighbouring specs tend to share shaders
_TIMEOUT_SECONDS = 2400
_MESSAGE_LENGTH = 600
_NEEDS_TO_BLOCK = "must suspend Python"


def run(patterns, jobs, backend, on_peer=False, hand=0, hands=1):
    """`patterns` are regular expressions for spec names; without any, every spec runs.

    The specs are dealt into `hands`, and this runs one of those.
    """
    reasons = json.loads(KNOWN_FAILURES.read_text())
    known = set() if on_peer else {name for names in reasons.values() for name in names}
    outcomes, failed, seen = Counter(), set(), set()

    def report(name, status, messages):
        outcomes[status] += 1
        seen.add(name)
        if status == "failed":
            failed.add(name)
            if name not in known:
                details = "".join(f"\n    {text[:_MESSAGE_LENGTH]}" for text in messages[:3])
                print(f"FAILED {name}{details}", flush=True)

    install_runtime()
    add_bytecode(site := Site())
    site.extras |= {file.relative_to(PROJECT_ROOT).as_posix(): file for file in files_under(FOLDER)}
    with cores.setting_up("specs"):
        site.extras["tests/conformance/specs.js"] = spec_bundle()
    settings = {"patterns": patterns, "shares": jobs * hands, "peer": on_peer, "backend": backend}
    settings["run"] = _SPECS_IN_A_RUN
    with serving(site) as url, ThreadPoolExecutor(jobs) as pool:
        own = range(hand, jobs * hands, hands)
        shares = pool.map(lambda n: _run_share(url, settings | {"share": n}), own)
        results = [result for share in shares for result in share]
        names = sorted({name for name, _, said in results if _NEEDS_TO_BLOCK in "".join(said)})
        if backend == "webgpu" and names and not on_peer:
            again = _run_share(url, settings | {"names": names, "share": 0, "shares": 1})
            repeated = {name for name, _, _ in again}
            results = [result for result in results if result[0] not in repeated] + again
            print(f"{len(again)} specs ran again, with Python in a worker")
        for result in results:
            report(*result)

    wanted = re.compile("|".join(patterns), re.IGNORECASE)
    due = known & seen if hands > 1 else filter(wanted.search, known)
    stale = sorted(set(due) - failed)
    for name in stale:
        print(f"NO LONGER FAILS, so remove it from {KNOWN_FAILURES.name}: {name}")
    counts = ", ".join(f"{count} {status}" for status, count in outcomes.most_common())
    print(
        f"conformance-{backend}: {counts or 'no spec matched'}; {len(failed - known)} new failures"
    )
    count = sum(n // _SPECS_IN_A_RUN % hands == hand for n in range(SPEC_COUNT))
    is_complete = outcomes.total() > 0 if patterns else outcomes.total() == count
    if not patterns and not is_complete:
        print(f"{outcomes.total()} specs ran, but there are {count}")
    return is_complete and failed <= known and not stale


def _run_share(url, settings):
    """The name, status and failure messages of each spec in one browser's share."""
    results = []
    with cores.one("conformance"), headless_browser() as browser:
        from playwright.sync_api import Error

        page = browser.new_page()
        page.expose_function("report", lambda *result: results.append(result))
        try:
            page.goto(f"{url}tests/conformance/index.html")
            page.evaluate("settings => start(settings)", settings)
            page.wait_for_function("self.finished", timeout=1000 * _TIMEOUT_SECONDS, polling=200)
        except Error as error:
            last = results[-1][0] if results else "none"
            raise HostError(f"the specs stopped (last: {last}): {error.message}") from None
    return results

"""Times the playground's start, the package's import and the frames of the gallery.

python benchmarks/playground/run.py [--rounds N] [EXAMPLE ...]
"""

import argparse
import statistics
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT))

from serve import load_host_tools  # noqa: E402

load_host_tools()

from pykernels.host.browser import headless_browser  # noqa: E402
from pykernels.host.playground import Playground  # noqa: E402
from pykernels.host.runner import run_script  # noqa: E402
from pykernels.host.server import serving  # noqa: E402
from pykernels.host.site import Site  # noqa: E402

_WATCH_PLAYGROUND = """
  const appearance = (selector) => new Promise((resolve) => {
    const check = () => document.querySelector(selector) && resolve(performance.now());
    new MutationObserver(check).observe(document, { childList: true, subtree: true });
  });
  window.times = Promise.all([appearance(".cm-line"), appearance("figure canvas")]).then(
    ([editor, picture]) => ({ "The editor is usable": editor, "The first picture": picture }),
  );
"""
_WATCH_BARE_PAGE = """
  window.times = new Promise((resolve) => {
    const worker = new Worker("bare_worker.js", { type: "module" });
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(performance.timeOrigin);
  });
"""


def time_starts(rounds):
    """Each visit has an empty browser cache, and is served from this machine."""
    bare = Site()
    bare.extras |= {"index.html": b"<!doctype html>", "bare_worker.js": HERE / "bare_worker.js"}
    times = {}
    with serving(bare) as bare_url, serving(Playground()) as url, headless_browser() as browser:
        for address, script in [(bare_url, _WATCH_BARE_PAGE), (url, _WATCH_PLAYGROUND)] * rounds:
            with browser.new_context() as context:
                page = context.new_page()
                page.add_init_script(f"{{{script}}}")
                page.goto(address)
                for name, milliseconds in page.evaluate("times").items():
                    times.setdefault(name, []).append(milliseconds)
    print("| Start | Median, ms | Range |\n|---|--:|--:|")
    for name, each in times.items():
        print(f"| {name} | {statistics.median(each):.0f} | {min(each):.0f} to {max(each):.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=5, help="visits to each page; may be 0")
    parser.add_argument("examples", nargs="*", default=["life", "reaction_diffusion", "mandelbrot"])
    options = parser.parse_args()
    if options.rounds:
        time_starts(options.rounds)
    return run_script(HERE / "frames.py", options.examples, inputs=[ROOT / "webapp" / "examples"])


if __name__ == "__main__":
    sys.exit(main())

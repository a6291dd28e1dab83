"""Times pykernels beside TensorFlow.js's WebGL backend and NumPy, all in one browser worker.

    python benchmarks/run.py [--output DIR] [PATTERN ...]

With a filled cache, it needs only Playwright: no npm, pip or virtual environment.
"""

import argparse
import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from serve import load_host_tools  # noqa: E402

load_host_tools()

import peers  # noqa: E402

from pykernels.host.runner import run_script  # noqa: E402


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", help="run only the cases whose name contains one")
    parser.add_argument("--output", type=Path, metavar="DIR", help="save results.json here")
    parser.add_argument("--no-numpy", action="store_true", help="leave out NumPy's column")
    options = parser.parse_args()
    settings = {"patterns": options.patterns, "numpy": not options.no_numpy}
    return run_script(
        ROOT / "benchmarks" / "in_page.py",
        [json.dumps(settings | {"save": options.output is not None})],
        inputs=[ROOT / "benchmarks" / "suite", *peers.scripts()],
        output=options.output,
    )


if __name__ == "__main__":
    sys.exit(main())

"""Times pykernels beside TensorFlow.js, on the same back end, and NumPy, in one browser worker.

    python benchmarks/run.py [--output DIR] [PATTERN ...]
    python benchmarks/run.py --models      ResNet-18 and MiniLM, beside ONNX Runtime Web too

With a filled cache, it needs only Playwright: no npm, pip or virtual environment.
"""

import argparse
import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from serve import load_host_tools  # noqa: E402

load_host_tools()

import peers  # noqa: E402
from harness.environment import model_files  # noqa: E402

from pykernels.host.browser import BACKENDS  # noqa: E402
from pykernels.host.runner import run_script  # noqa: E402


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", help="run only the cases whose name contains one")
    parser.add_argument("--output", type=Path, metavar="DIR", help="save results.json here")
    parser.add_argument("--backend", choices=BACKENDS, help="default $PYKERNELS_BACKEND, or auto")
    parser.add_argument("--no-numpy", action="store_true", help="leave out NumPy's column")
    parser.add_argument("--rounds", type=int, default=3, help="for each case; default 3")
    parser.add_argument("--models", action="store_true", help="download and time the real models")
    options = parser.parse_args()
    inputs = [ROOT / "benchmarks" / "suite", ROOT / "examples" / "train_digits.py"]
    if options.models:
        inputs += [*peers.onnx_runtime(), *model_files("resnet"), *model_files("minilm")]
    settings = {
        "patterns": options.patterns,
        "models": options.models,
        "rounds": options.rounds,
        "numpy": not options.no_numpy,
    }
    return run_script(
        ROOT / "benchmarks" / "in_page.py",
        [json.dumps(settings | {"save": options.output is not None})],
        inputs=[*inputs, *peers.scripts()],
        output=options.output,
        backend=options.backend,
    )


if __name__ == "__main__":
    sys.exit(main())

"""Times pykernels beside its peers on the same back end, and NumPy, in one browser worker.

    python benchmarks/run.py [PATTERN ...]
    python benchmarks/run.py --headline --models --output DIR
    python benchmarks/run.py --headline --alone Matmul       for tuning

With a filled cache, it needs only Playwright: no npm, pip or virtual environment.
"""

import argparse
import json
import signal
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from serve import load_host_tools  # noqa: E402

load_host_tools()

import peers  # noqa: E402
import results  # noqa: E402
from harness.environment import model_files  # noqa: E402
from suite.report import LOG  # noqa: E402

from pykernels.host.browser import BACKENDS, default_backend  # noqa: E402
from pykernels.host.runner import run_script  # noqa: E402

MODEL_FILES = ("resnet18_folded.onnx", "minilm.onnx")


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("patterns", nargs="*", help="run only the cases whose name contains one")
    add("--skip", action="append", default=[], metavar="PATTERN", help="leave these cases out")
    add("--headline", action="store_true", help="only the cases with a target of their own")
    add("--models", action="store_true", help="add ResNet-18 and MiniLM, which it downloads")
    add("--alone", action="store_true", help="pykernels only, with its results unchecked")
    add("--no-numpy", action="store_true", help="leave out NumPy")
    add("--backend", choices=BACKENDS, help="default $PYKERNELS_BACKEND, or auto")
    add("--rounds", type=int, default=3, help="for each case; default 3")
    add("--round-ms", type=float, default=40, metavar="MS", help="a round's length; default 40")
    add("--timeout", type=float, metavar="SECONDS", help="stop then, and keep what was measured")
    add("--output", type=Path, metavar="DIR", help="add the results to DIR/results.json")
    return parser.parse_args()


def input_files(options):
    files = [ROOT / "benchmarks" / "suite", ROOT / "examples" / "train_digits.py"]
    if not options.alone:
        files += peers.scripts()
        if (options.backend or default_backend()) != "webgl":
            files += peers.onnx_runtime()
    if options.models:
        references = [*model_files("resnet"), *model_files("minilm")]
        files += [file for file in references if file.name in MODEL_FILES]
    return files


def main():
    options = parse_arguments()
    settings = {key: getattr(options, key) for key in ("patterns", "skip", "headline", "models")}
    settings["method"] = {
        "rounds": options.rounds,
        "round_seconds": options.round_ms / 1e3,
        "with_peers": not options.alone,
        "with_numpy": not (options.alone or options.no_numpy),
    }
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with tempfile.TemporaryDirectory() as folder:
        try:
            return run_script(
                ROOT / "benchmarks" / "in_page.py",
                [json.dumps(settings)],
                inputs=input_files(options),
                output=Path(folder),
                timeout=options.timeout,
                backend=options.backend,
            )
        finally:
            if options.output and (log := Path(folder, LOG)).is_file():
                *whole_lines, _ = log.read_text().split("\n")
                results.update(options.output / "results.json", map(json.loads, whole_lines))


if __name__ == "__main__":
    sys.exit(main())

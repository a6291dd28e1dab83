"""Times pykernels beside TensorFlow.js's WebGL backend and NumPy, all in one browser worker.

    python benchmarks/run.py [--output DIR] [PATTERN ...]

With a filled cache, it needs only Playwright: no npm, pip or virtual environment.
"""

import argparse
import json
import shutil
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from serve import load_host_tools  # noqa: E402

load_host_tools()

from pykernels.host.cache import cached_folder, run_tool  # noqa: E402
from pykernels.host.runner import run_script  # noqa: E402

BUNDLES = {
    "@tensorflow/tfjs-core": "dist/tf-core.min.js",
    "@tensorflow/tfjs-backend-webgl": "dist/tf-backend-webgl.min.js",
}


def peer_bundle(package, bundle):
    """One file of a development dependency, at the version that package.json pins."""
    version = json.loads((ROOT / "package.json").read_text())["devDependencies"][package]

    def extract(folder):
        run_tool(
            shutil.which("npm") or "npm", "pack", "--silent", f"{package}@{version}", cwd=folder
        )
        (tarball,) = folder.iterdir()
        with tarfile.open(tarball) as archive:
            (folder / Path(bundle).name).write_bytes(
                archive.extractfile(f"package/{bundle}").read()
            )
        tarball.unlink()

    return cached_folder(f"peers/{Path(package).name}-{version}", extract) / Path(bundle).name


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
        inputs=[ROOT / "benchmarks" / "suite", *(peer_bundle(*pair) for pair in BUNDLES.items())],
        output=options.output,
    )


if __name__ == "__main__":
    sys.exit(main())

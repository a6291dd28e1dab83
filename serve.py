"""The pykernels command, from a clone: `python serve.py --help`."""

import sys
import types
from pathlib import Path


def load_host_tools() -> None:
    """Make `pykernels.host` importable without the package's own __init__, which needs NumPy."""
    package = types.ModuleType("pykernels")
    package.__path__ = [str(Path(__file__).resolve().parent / "pykernels")]
    sys.modules["pykernels"] = package


if __name__ == "__main__":
    load_host_tools()
    from pykernels.host.cli import main

    sys.exit(main())

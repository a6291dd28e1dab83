"""Records NumPy's time in Pyodide, which is too long to take at each run."""

import json
from pathlib import Path

import numpy as np
from pyodide import __version__ as pyodide_version

from suite.science.cases import AGAINST_PYODIDE, record

cases = {name: record(make, np, 1) for name, make in AGAINST_PYODIDE.items()}
versions = {"Pyodide": pyodide_version, "NumPy in Pyodide": np.__version__}
Path("pyodide.json").write_text(json.dumps({"versions": versions, "cases": cases}))

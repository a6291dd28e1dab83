"""Writes SciPy's results for one family of cases.

python oracle.py FAMILY FOLDER
"""

import importlib
import sys
import types
from pathlib import Path

import numpy as np
from scipy import ndimage, signal, sparse, special

sys.path.insert(0, str(Path(__file__).parents[1]))

modules = {"ndimage": ndimage, "signal": signal, "sparse": sparse, "special": special}
xp = types.SimpleNamespace(**vars(np), **modules)
family, folder = sys.argv[1:]
results = {
    f"{case.name}/{place}": np.asarray(result)
    for case in importlib.import_module(f"toolbox.families.{family}").CASES
    for place, result in enumerate(case.results(xp))
}
np.savez(Path(folder) / f"toolbox-{family}.npz", **results)

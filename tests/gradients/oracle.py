"""Writes the gradients of one family of cases, from PyTorch in float64 or from mpmath.

python oracle.py FAMILY FOLDER
"""

import importlib
import sys
from pathlib import Path

import mpmath
import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))

from gradients.case import differentiated, loss

WIDER = {"f": np.float64, "c": np.complex128, "i": np.int64, "u": np.int64, "b": np.bool_}

mpmath.mp.dps = 400
STEP, INFINITY = mpmath.mpf(10) ** -100, 1e100  # so an infinite input gives the limit


def exact_results(edge, row, order):
    def values(row):
        result = edge.exact(mpmath, row)
        return result if isinstance(result, list) else [result]

    def derivative(row, *places):
        if not places:
            results = values(row)
            return mpmath.fdot(results, edge.weights(len(results)).tolist())
        place, *others = places
        above, below = (
            derivative([x + step * (k == place) for k, x in enumerate(row)], *others)
            for step in (STEP, -STEP)
        )
        return (above - below) / (2 * STEP)

    row = [mpmath.mpf(x) for x in np.clip(row.astype(float), -INFINITY, INFINITY)]
    if order == 0:
        return values(row)
    firsts = [[k] for k in edge.curved_columns()] if order == 2 else [[]]
    return [derivative(row, *first, k) for first in firsts for k in range(len(row))]


family, folder = sys.argv[1:]
results = {}
table = importlib.import_module(f"gradients.families.{family}")
for edge in getattr(table, "EDGES", ()):
    for order in edge.orders:
        exact = [exact_results(edge, row, order) for row in edge.rows()]
        results[f"{edge.name}/{order}"] = np.array(exact, float)
for case in table.CASES:
    arrays = case.arrays()
    tensors = [torch.from_numpy(np.array(array, WIDER[array.dtype.kind])) for array in arrays]
    sources = [tensors[place].requires_grad_() for place in differentiated(arrays)]
    values = (case.torch or case.call)(torch, *tensors)
    for order in range(1, case.order + 1):
        total = loss(torch, values) + 0 * sum(source.abs().sum() for source in sources)
        values = torch.autograd.grad(total, sources, create_graph=True)
        for place, value in enumerate(values):
            results[f"{case.name}/{order}/{place}"] = value.detach().resolve_conj().numpy()
np.savez(Path(folder) / f"gradients-{family}.npz", **results)

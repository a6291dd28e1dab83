"""Writes the gradients of one family of cases, as PyTorch computes them in float64.

python oracle.py FAMILY FOLDER
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))

from gradients.case import differentiated, loss

WIDER = {"f": np.float64, "c": np.complex128, "i": np.int64, "u": np.int64, "b": np.bool_}

family, folder = sys.argv[1:]
results = {}
for case in importlib.import_module(f"gradients.families.{family}").CASES:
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

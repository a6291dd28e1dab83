"""Files that the safetensors package writes, with the same values in a .npz."""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64"

random, folder = np.random.default_rng(0), Path(sys.argv[1])
arrays = {
    name: random.integers(0, 2 if name == "bool" else 256, (3, 5 * np.dtype(name).itemsize))
    .astype(np.uint8)
    .view(name)
    for name in DTYPES.split()
}
arrays |= {
    "no axes": np.array(-0.0, np.float32),
    "empty": np.zeros((2, 0), np.float32),
    'größe "small"': np.arange(-3, 4),
}
tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
save_file(tensors, folder / "dtypes.safetensors")

every = torch.arange(-(2**15), 2**15).to(torch.int16).view(torch.bfloat16).reshape(256, 256)
halves = {"bfloat16": every, "one bfloat16": every[200, 3].clone(), "no bfloat16": every[:0]}
save_file(halves, folder / "bfloat16.safetensors", {"format": "pt"})
widened = {name: tensor.float().numpy() for name, tensor in halves.items()}
np.savez(folder / "safetensors.npz", **arrays, **widened)

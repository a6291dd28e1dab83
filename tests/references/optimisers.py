"""PyTorch's AdamW and clipping in float64, with gradients on both sides of a limit."""

import sys
from pathlib import Path

import numpy as np
import torch

SHAPES, SCALES = {"w": (4, 3), "b": (3,)}, np.float32([0.1, 3, 0.01, 50, 1])
CLIPPERS = {"norm": torch.nn.utils.clip_grad_norm_, "value": torch.nn.utils.clip_grad_value_}

random, arrays = np.random.default_rng(0), {}
for name, shape in SHAPES.items():
    arrays[f"start.{name}"] = random.standard_normal(shape, np.float32)
    arrays[f"gradients.{name}"] = np.stack(
        [scale * random.standard_normal(shape, np.float32) for scale in SCALES]
    )

for kind, clip in CLIPPERS.items():
    parameters = {name: torch.tensor(arrays[f"start.{name}"]).double() for name in SHAPES}
    optimiser = torch.optim.AdamW(parameters.values(), 0.1)
    for step in range(len(SCALES)):
        for name, parameter in parameters.items():
            parameter.grad = torch.tensor(arrays[f"gradients.{name}"][step]).double()
        if (norm := clip(parameters.values(), 1.5)) is not None:
            arrays[f"norm.{step}"] = norm.numpy()
        optimiser.step()
    arrays |= {f"after {kind}.{name}": each.numpy() for name, each in parameters.items()}
np.savez(Path(sys.argv[1]) / "optimisers.npz", **arrays)

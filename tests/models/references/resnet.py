"""timm's ResNet-18 exported to ONNX, with onnxruntime's results for scikit-image's photographs."""

import json
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps
from safetensors.torch import load_file
from skimage import data
from torch import nn


class Block(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        shrink = nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*shrink) if stride > 1 else nn.Identity()

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


# timm itself needs torchvision, whose published build does not load beside PyTorch's CPU build.
network = nn.Sequential()
network.conv1, network.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
network.relu, network.maxpool = nn.ReLU(), nn.MaxPool2d(3, 2, 1)
for number, width in enumerate((64, 128, 256, 512), 1):
    blocks = Block(max(width // 2, 64), width), Block(width, width)
    network.add_module(f"layer{number}", nn.Sequential(*blocks))
network.pool, network.flatten = nn.AdaptiveAvgPool2d(1), nn.Flatten()
network.fc = nn.Linear(512, 1000)

folder = Path(sys.argv[1])
weights = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
network.load_state_dict(load_file(shutil.copyfile(weights, folder / "resnet18.safetensors")))

# The first leaves its batch norms and batch size to the loader. The second suits the peers best.
batches = {"images": {0: "batch"}, "logits": {0: "batch"}}
for name, is_folded in (("resnet18", False), ("resnet18_folded", True)):
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 3, 224, 224),),
            folder / f"{name}.onnx",
            input_names=["images"],
            output_names=["logits"],
            dynamic_axes=None if is_folded else batches,
            opset_version=11,
            do_constant_folding=is_folded,
            dynamo=False,
        )

photographs = [data.chelsea(), data.coffee(), data.astronaut()]
squares = np.stack([ImageOps.fit(Image.fromarray(pixels), (224, 224)) for pixels in photographs])
images = (squares / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
images = np.ascontiguousarray(images.transpose(0, 3, 1, 2), np.float32)
(logits,) = onnxruntime.InferenceSession(folder / "resnet18.onnx").run(None, {"images": images})
np.savez(folder / "resnet18.npz", images=images, logits=logits)
np.save(folder / "cat.npy", photographs[0])
Image.fromarray(photographs[0]).save(folder / "cat.png")
config = hf_hub_download("microsoft/resnet-50", "config.json")
names = json.loads(shutil.copyfile(config, folder / "imagenet.json").read_text())
(folder / "imagenet.txt").write_text("\n".join(names["id2label"][str(n)] for n in range(1000)))

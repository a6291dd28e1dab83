"""Image classifier: a neural network says what is in your picture.

Choose a picture, and download ResNet-18 from the Hugging Face hub.
Or drop an .onnx classifier of your own, and a .txt file with a name on
each line.
"""

import json
import os
from pathlib import Path

import pykernels as pk

HUB = "https://huggingface.co/{}/resolve/{}/{}"
WEIGHTS = HUB.format(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "model.safetensors",
)
NAMES = HUB.format(  # of ImageNet's classes
    "microsoft/resnet-50",
    "34c2154c194f829b11125337b98c8f5f9965ff19",
    "config.json",
)
SCALES = {  # what is taken from each byte, and what it is then divided by
    "ImageNet": ([123.675, 116.28, 103.53], [58.395, 57.12, 57.375]),
    "-1 to 1": (127.5, 127.5),
    "0 to 1": (0, 255),
    "0 to 255": (0, 1),
}


def prepare(photo, height, width, scale, zoom=1.0):
    """The middle of the photo, at the size and scale that a model wants."""
    step = min(photo.shape[0] / height, photo.shape[1] / width) * zoom
    rows, columns = (max(round(n * step), 1) for n in (height, width))
    top, left = (photo.shape[0] - rows) // 2, (photo.shape[1] - columns) // 2
    x = pk.image.crop(photo, top, left, rows, columns)[None]
    x = pk.nn.avg_pool(x, max(int(step), 1))  # or thin lines would be skipped
    mean, spread = (pk.asarray(each, pk.float32) for each in scale)
    return (pk.image.resize(x, (height, width)) - mean) / spread


def resnet18(weights, x):
    def layer(x, conv, norm, stride=1):
        filters = weights[f"{conv}.weight"].transpose(2, 3, 1, 0)
        x = pk.nn.conv2d(x, filters, stride=stride, padding=len(filters) // 2)
        parts = "running_mean", "running_var", "weight", "bias"
        return pk.nn.batch_norm(x, *(weights[f"{norm}.{p}"] for p in parts))

    x = pk.nn.max_pool(pk.nn.relu(layer(x, "conv1", "bn1", 2)), 3, 2, 1)
    for at in (f"layer{n}.{block}." for n in (1, 2, 3, 4) for block in (0, 1)):
        stride = 2 if f"{at}downsample.0.weight" in weights else 1
        y = pk.nn.relu(layer(x, f"{at}conv1", f"{at}bn1", stride))
        if stride == 2:
            x = layer(x, f"{at}downsample.0", f"{at}downsample.1", stride)
        x = pk.nn.relu(x + layer(y, f"{at}conv2", f"{at}bn2"))
    return x.mean((1, 2)) @ weights["fc.weight"].T + weights["fc.bias"]


def readings(shape):
    """Each order of axes and count of channels that an input's shape allows."""
    for order in ("nchw", "nhwc", "nhw"):
        if len(order) == len(shape):
            pairs = zip(order, shape, strict=True)
            fixed = {axis: n for axis, n in pairs if isinstance(n, int)}
            for channels in (3, 1) if "c" in order else (1,):
                size = {"n": 1, "c": channels, "h": 224, "w": 224} | fixed
                if size["c"] == channels and min(size["h"], size["w"]) > 4:
                    yield order, size


def run_onnx(model, photo, scale):
    """Where the file leaves its axes open, the first reading that runs wins."""
    image, refusals = model.inputs[0], []
    for order, size in readings(image.shape or [None] * 4):
        x = prepare(photo, size["h"], size["w"], scale).repeat(size["n"], 0)
        x = x.mean(-1, keepdims=True) if size["c"] == 1 else x
        x = x.round() if image.dtype.kind != "f" else x
        try:
            outputs = model(pk.einsum(f"nhwc->{order}", x).astype(image.dtype))
        except ValueError as refusal:
            refusals.append(refusal)
        else:
            scores = max(outputs.values(), key=lambda output: output.size)
            return scores.reshape(size["n"], -1)[0].astype(pk.float32)
    raise refusals[0] if refusals else ValueError(f"{image} is no picture")


def newest_first(pattern):
    return sorted(Path().glob(pattern), key=os.path.getmtime, reverse=True)


def imagenet_names(file):
    names = json.loads(file.read_bytes())["id2label"]
    return [names[str(number)] for number in range(len(names))]


async def names_for(count):
    for file in newest_first("*.txt"):
        names = file.read_text("utf-8-sig", "replace").strip().splitlines()
        if len(names) == count:
            return names
    if count == 1000 and (files := await offer("ImageNet's names", NAMES)):
        return imagenet_names(*files)
    print(f"For names, drop a .txt file with {count} lines.")
    return [f"class {number}" for number in range(count)]


def offer(name, *urls):
    sizes = {WEIGHTS: 46_807_446, NAMES: 69_556}
    return pk.display.offer_download(name, {url: sizes[url] for url in urls})


def report(scores, names):
    if scores.size < 2:
        raise ValueError("the model gives one number, not one for each class")
    are_chances = scores.min() >= 0 and abs(scores.sum() - 1) < 0.01
    chances = (scores if are_chances else pk.nn.softmax(scores)).numpy()
    for best in (-chances).argsort()[:5]:
        print(f"{chances[best]:6.1%}  {names[best]}")


photo = pk.picture(max_side=896)
pk.show(photo)
own = {file.name: file for file in newest_first("*.onnx")}
if own and (file := pk.menu("model", own | {"ResNet-18": None})):
    model = pk.onnx.load(file)
    takes_bytes = model.inputs[0].dtype == pk.uint8
    scale = SCALES["0 to 255"] if takes_bytes else pk.menu("scale", SCALES)
    scores = run_onnx(model, photo, scale)
    report(scores, await names_for(scores.size))
elif files := await offer("ResNet-18", WEIGHTS, NAMES):
    x = prepare(photo, 224, 224, SCALES["ImageNet"], zoom=0.95)
    report(resnet18(pk.load(files[0]), x)[0], imagenet_names(files[1]))
else:
    print("Press Download, or drop an .onnx image classifier on this page.")

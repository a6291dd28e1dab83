"""Image classifier: run your own ONNX model on your own picture.

Drop an .onnx file, such as a ResNet or a MobileNet, and then a picture. For
names instead of numbers, drop a .txt file too, with one label on each line.
"""

import os
from pathlib import Path

import pykernels as pk

SCALES = {  # what is taken from each byte, and what it is then divided by
    "ImageNet": ([123.7, 116.3, 103.5], [58.4, 57.1, 57.4]),
    "-1 to 1": (127.5, 127.5),
    "0 to 1": (0, 255),
}


def newest(pattern):
    return max(Path().glob(pattern), key=os.path.getmtime, default=None)


def classify(model, photo):
    shape = [n if isinstance(n, int) else 224 for n in model.inputs[0].shape]
    channels_first = shape[1] in (1, 3)
    size = shape[2:] if channels_first else shape[1:3]
    mean, spread = pk.menu("scale", SCALES)
    mean, spread = (pk.asarray(each, pk.float32) for each in (mean, spread))
    x = (pk.image.resize(photo, size) - mean) / spread
    if 1 in shape[1:]:
        x = x.mean(-1, keepdims=True)
    x = x.transpose(2, 0, 1) if channels_first else x
    scores = model(x[None])[model.outputs[0].name].ravel()
    are_chances = scores.min() >= 0 and abs(scores.sum() - 1) < 1e-3
    return scores if are_chances else pk.nn.softmax(scores)


photo = pk.picture(max_side=448)
pk.show(photo)
if file := newest("*.onnx"):
    chances = classify(pk.onnx.load(file), photo).numpy()
    names = newest("*.txt")
    labels = dict(enumerate(names.read_text().splitlines() if names else []))
    for best in chances.argsort()[::-1][:5]:
        print(f"{chances[best]:6.1%}  {labels.get(best, f'class {best}')}")
else:
    print("Drop an .onnx image classifier on this page.")

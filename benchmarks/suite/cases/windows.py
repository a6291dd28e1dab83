"""Convolutions and pooling: the layers of image networks, then each kernel by name."""

import functools
import json
import math

import numpy as np

import pykernels as pk

from ..case import IS_SOFTWARE, Case, label, normal
from ..onnx_models import chain

BATCH = 1 if IS_SOFTWARE else 8
JAX_IMAGES = "x.transpose([0, 3, 1, 2])"


def layer(shape, window, outputs, stride=1):
    """A convolution with bias and ReLU. With no `outputs`, it is depthwise."""
    name = "conv2d" if outputs else "depthwise_conv2d"
    filters = (window, window, shape[-1], outputs or 1)
    title = f"{'Conv' if outputs else 'Depthwise conv'} {window}x{window}"
    title += f" by {stride}" * (stride > 1) + f", {label(shape)}" + f" to {outputs}" * bool(outputs)
    pixels = shape[0] * math.prod(-(-size // stride) for size in shape[1:3])

    def run(x, weights, bias):
        return pk.nn.relu(getattr(pk.nn, name)(x, weights, bias, stride=stride, padding="same"))

    groups = 1 if outputs else shape[-1]

    def in_onnx(x, weights, bias):
        """The provider keeps channels last too, so its optimiser removes both transposes."""
        weights = weights.transpose((3, 2, 0, 1) if outputs else (2, 3, 0, 1))
        attributes = {"auto_pad": "SAME_UPPER", "strides": [stride] * 2, "group": groups}
        steps = ("Transpose", {"perm": [0, 3, 1, 2]}), ("Conv", weights, bias, attributes)
        return chain([x], *steps, ("Relu",), ("Transpose", {"perm": [0, 2, 3, 1]}))

    return Case(
        title,
        normal(shape, filters, (outputs or shape[-1],)),
        run,
        f"""(x, filter, bias) => tf.fused.{"conv2d" if outputs else "depthwiseConv2d"}(
            {{ x, filter, bias, strides: {stride}, pad: 'same', activation: 'relu' }})""",
        flops=2 * pixels * math.prod(filters),
        jax=f"""{{
            before: ([x, w, bias]) => [{JAX_IMAGES}, {jax_filters(outputs)}, bias],
            compute: (x, w, bias) =>
                jax.nn.relu({jax_conv(stride, groups)}.add(bias.reshape([-1, 1, 1]))),
            after: y => y.transpose([0, 2, 3, 1]),
        }}""",
        onnx=in_onnx,
    )


def jax_filters(outputs):
    return f"w.transpose({[3, 2, 0, 1] if outputs else [2, 3, 0, 1]})"


def jax_conv(stride, groups):
    options = f"{{ featureGroupCount: {groups} }}"
    return f"jax.lax.convGeneralDilated(x, w, [{stride}, {stride}], 'SAME', {options})"


def gradient(of, shape, window, outputs, stride=1):
    """A layer's gradient for its "input" or its "filter", as a backward pass computes it."""
    is_input, name = of == "input", "conv2d" if outputs else "depthwise_conv2d"
    filters = (window, window, shape[-1], outputs or 1)
    result = (shape[0], *(-(-size // stride) for size in shape[1:3]), outputs or shape[-1])
    convolve = functools.partial(getattr(pk.nn, name), stride=stride, padding="same")

    def run(x, weights, dy):
        if is_input:
            return pk.vjp(lambda x: convolve(x, weights), x)[1](dy)[0]
        return pk.vjp(lambda weights: convolve(x, weights), weights)[1](dy)[0]

    kernel = f"{'Conv2D' if outputs else 'DepthwiseConv2dNative'}Backprop{of.title()}"
    attrs = {"strides": stride, "pad": "same", "dataFormat": "NHWC", "dilations": 1}
    attrs |= {"inputShape": shape, "filterShape": filters}
    varied, back = (
        ("x", [0, 2, 3, 1]) if is_input else ("w", [2, 3, 1, 0] if outputs else [2, 3, 0, 1])
    )
    forward = layer(shape, window, outputs, stride)
    return Case(
        f"{of.title()} gradient of {forward.name[0].lower()}{forward.name[1:]}",
        normal(shape, filters, result),
        pk.jit(run),
        f"""(x, filter, dy) => tf.engine().runKernel(
            '{kernel}', {{ dy, {"filter" if is_input else "x"} }}, {json.dumps(attrs)})""",
        jax=f"""{{
            before: ([x, w, dy]) =>
                [{JAX_IMAGES}, {jax_filters(outputs)}, dy.transpose([0, 3, 1, 2])],
            compute: (x, w, dy) => jax.vjp(
                {varied} => {jax_conv(stride, 1 if outputs else shape[-1])}, [{varied}])[1](dy),
            after: y => y.transpose({back}),
        }}""",
        flops=forward.flops,
    )


def pool(kind, shape, window, stride, padding="same"):
    return Case(
        f"{kind.title()} pool {window}x{window} by {stride}, {label(shape)}",
        normal(shape),
        lambda x: getattr(pk.nn, f"{kind}_pool")(x, window, stride, padding),
        f"x => tf.{kind}Pool(x, {window}, {stride}, '{padding}')",
    )


def kernel(name, shapes, attrs, in_tfjs=True):
    """`shapes` has one for each input, by name."""
    keys = ", ".join(shapes)

    def run(*arrays):
        result = pk.run_kernel(name, dict(zip(shapes, arrays, strict=True)), attrs)
        if isinstance(result, list):
            pk.eval(*result)
        return result[0] if isinstance(result, list) else result

    call = f"tf.engine().runKernel('{name}', {{{keys}}}, {json.dumps(attrs)})"
    tfjs = f"({keys}) => [{call}].flat()[0]" if in_tfjs else None
    return Case(f"Kernel {name}, a million elements", normal(*shapes.values()), run, tfjs)


def convolution_kernels(forward, backward, suffix, x, filters, **attrs):
    ones = [1] * (len(x) - 2)
    attrs |= {"strides": ones, "pad": "same"}
    yield kernel(forward, {"x": x, "filter": filters}, attrs | {"dilations": ones})
    yield kernel(
        f"{backward}Input{suffix}", {"dy": x, "filter": filters}, attrs | {"inputShape": x}
    )
    yield kernel(f"{backward}Filter{suffix}", {"x": x, "dy": x}, attrs | {"filterShape": filters})


def pooling_kernels(suffix, x):
    attrs = {"filterSize": [3] * (len(x) - 2), "strides": [2] * (len(x) - 2), "pad": "same"}
    y = (x[0], *(size // 2 for size in x[1:-1]), x[-1])
    yield kernel(f"MaxPool{suffix}", {"x": x}, attrs)
    yield kernel(f"AvgPool{suffix}", {"x": x}, attrs)
    yield kernel(f"MaxPool{suffix}Grad", {"dy": y, "input": x, "output": y}, attrs)
    yield kernel(f"AvgPool{suffix}Grad", {"dy": y, "input": x}, attrs)


IMAGES, VOLUMES = (4, 128, 128, 16), (4, 32, 32, 32, 8)
SAME = {"strides": [1, 1], "pad": "same", "dilations": [1, 1]}
DILATION = {"x": IMAGES, "filter": (3, 3, 16)}
CASES = [
    *(
        layer((batch, side, side, channels), 3, channels)
        for side, channels in ((56, 64), (28, 128), (14, 256), (7, 512))
        for batch in sorted({1, BATCH if channels in (64, 256) else 1})
    ),
    layer((1, 56, 56, 64), 3, 128, stride=2),
    layer((BATCH, 57, 55, 30), 3, 50),
    layer((BATCH, 56, 56, 64), 1, 256),
    layer((BATCH, 14, 14, 512), 1, 512),
    layer((1, 56, 56, 144), 1, 24),
    layer((BATCH, 56, 56, 128), 3, None),
    layer((1, 112, 112, 96), 3, None, stride=2),
    layer((1, 224, 224, 3), 7, 64, stride=2),
    layer((BATCH, 224, 224, 3), 3, 32, stride=2),
    pool("max", (BATCH, 112, 112, 64), 3, 2),
    pool("max", (BATCH, 223, 223, 3), 3, 2),
    pool("avg", (BATCH, 56, 56, 128), 2, 2),
    pool("avg", (8 * BATCH, 7, 7, 512), 7, 1, "valid"),
    Case(
        "Convolve, a million elements with 64 taps",
        normal((10**6,), (64,)),
        lambda a, v: pk.convolve(a, v, "valid"),
        """(a, v) => tf.conv1d(tf.reshape(a, [-1, 1]), tf.reshape(tf.reverse(v), [-1, 1, 1]),
            1, 'valid')""",
        lambda a, v: np.convolve(a, v, "valid"),
    ),
    *convolution_kernels("Conv2D", "Conv2DBackprop", "", IMAGES, (3, 3, 16, 16), dataFormat="NHWC"),
    *convolution_kernels("Conv3D", "Conv3DBackprop", "V2", VOLUMES, (3, 3, 3, 8, 8)),
    *convolution_kernels(
        "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackprop", "", IMAGES, (3, 3, 16, 1), **SAME
    ),
    *pooling_kernels("", IMAGES),
    *pooling_kernels("3D", VOLUMES),
    kernel("MaxPoolWithArgmax", {"x": IMAGES}, {"filterSize": 3, "strides": 2, "pad": "same"}),
    kernel("Dilation2D", DILATION, SAME),
    # TensorFlow.js has these two only on the CPU.
    kernel("Dilation2DBackpropInput", DILATION | {"dy": IMAGES}, SAME, in_tfjs=False),
    kernel("Dilation2DBackpropFilter", DILATION | {"dy": IMAGES}, SAME, in_tfjs=False),
]

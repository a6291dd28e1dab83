"""Each element-wise and generating kernel, by name, at a million elements; and random numbers."""

import json
import math
from dataclasses import replace

import numpy as np

import pykernels as pk

from ..case import Case, label, normal

SHAPE = (1000, 1000)
SIZE = math.prod(SHAPE)


def uniform(low, high, count=1, dtype=np.float32):
    random = np.random.default_rng
    return lambda: [random(n).uniform(low, high, SHAPE).astype(dtype) for n in range(count)]


def flags(count):
    return lambda: [x > 0 for x in normal(*[SHAPE] * count)()]


def kernel(name, parameters, inputs, attrs=None, tolerance=1e-3):
    """Both libraries run the kernel of this name. TensorFlow.js's sines need the tolerance."""
    keys, names = parameters.split(), ", ".join(parameters.split())
    return Case(
        f"Kernel {name}, a million elements",
        inputs,
        lambda *arrays: pk.run_kernel(name, dict(zip(keys, arrays, strict=True)), attrs),
        f"({names}) => tf.engine().runKernel('{name}', {{{names}}}, {json.dumps(attrs or {})})",
        tolerance=tolerance,
    )


def kernels(names, parameters, inputs):
    return [kernel(name, parameters, inputs) for name in names.split()]


def draws(name, on_gpu, tfjs, inputs=list):
    """The libraries' generators differ, so their values cannot be compared; the tests do that."""
    ours, numpys = pk.random.default_rng(0), np.random.default_rng(0)
    return Case(
        name,
        inputs,
        lambda *arrays: on_gpu(ours, *arrays),
        tfjs,
        lambda *arrays: on_gpu(numpys, *arrays),
        tolerance=math.inf,
    )


ONE, TWO = normal(SHAPE), normal(SHAPE, SHAPE)
INTEGERS = uniform(1, 1000, 2, np.int32)

CASES = [
    *kernels("Abs Asinh Atan Ceil Cos Cosh Elu Erf Exp Expm1 Floor IsFinite IsInf IsNan", "x", ONE),
    *kernels("Neg Relu Relu6 Round Selu Sigmoid Sign Sin Sinh Softplus Square Tanh", "x", ONE),
    *kernels("OnesLike ZerosLike", "x", ONE),
    *kernels("Acos Asin Atanh Tan", "x", uniform(-0.99, 0.99)),
    *kernels("Acosh Log Log1p Reciprocal Rsqrt Sqrt", "x", uniform(1, 100)),
    *kernels("Add Atan2 Maximum Minimum Multiply SquaredDifference Sub", "a b", TWO),
    *kernels("Equal Greater GreaterEqual Less LessEqual NotEqual", "a b", TWO),
    *kernels("Pow RealDiv", "a b", uniform(0.5, 4, 2)),
    kernel("BitwiseAnd", "a b", INTEGERS),
    # On a GPU, some of TensorFlow.js's quotients and remainders differ from NumPy's.
    replace(kernel("FloorDiv", "a b", INTEGERS), numpy=np.floor_divide),
    replace(kernel("Mod", "a b", INTEGERS), numpy=np.mod),
    *kernels("LogicalAnd LogicalOr", "a b", flags(2)),
    kernel("LogicalNot", "x", flags(1)),
    kernel("Select", "condition t e", lambda: flags(1)() + TWO()),
    kernel("Prelu", "x alpha", normal(SHAPE, SHAPE[1:])),
    kernel("EluGrad", "dy y", TWO),
    kernel("LeakyRelu", "x", ONE, {"alpha": 0.2}),
    kernel("Step", "x", ONE, {"alpha": 0.2}),
    kernel("Cast", "x", ONE, {"dtype": "int32"}),
    kernel("Fill", "", list, {"shape": SHAPE, "value": 2.5, "dtype": "float32"}),
    kernel("Range", "", list, {"start": 0, "stop": SIZE, "step": 1, "dtype": "float32"}),
    # TensorFlow.js adds the step up in float32, and drifts.
    kernel("LinSpace", "", list, {"start": 0, "stop": 1, "num": SIZE}, tolerance=0.02),
    kernel(
        "OneHot",
        "indices",
        lambda: [np.arange(1000, dtype=np.int32)],
        {"depth": 1000, "onValue": 1, "offValue": 0, "dtype": "int32"},
    ),
    kernel(
        "Multinomial",
        "logits",
        normal((1000, 100)),
        {"numSamples": 1000, "seed": 1, "normalized": False},
        tolerance=math.inf,
    ),
    Case(
        "Kernel AddN, a million elements",
        normal(*[SHAPE] * 4),
        lambda *arrays: pk.run_kernel("AddN", arrays),
        "(...tensors) => tf.addN(tensors)",
    ),
    Case(
        "Kernel ComplexAbs of Complex, a million elements",
        TWO,
        lambda a, b: abs(pk.run_kernel("Complex", {"real": a, "imag": b})),
        "(a, b) => tf.abs(tf.complex(a, b))",
    ),
    draws(
        f"Random uniform {label(SHAPE)}",
        lambda rng: rng.random(SHAPE, np.float32),
        f"() => tf.randomUniform({list(SHAPE)})",
    ),
    draws(
        f"Random normal {label(SHAPE)}",
        lambda rng: rng.standard_normal(SHAPE, np.float32),
        f"() => tf.randomNormal({list(SHAPE)})",
    ),
    draws(
        f"Random integers {label(SHAPE)}",
        lambda rng: rng.integers(1000, size=SHAPE, dtype=np.int32),
        f"() => tf.randomUniformInt({list(SHAPE)}, 0, 1000)",
    ),
    draws(
        f"Random permutation of {SIZE}",
        lambda rng: rng.permutation(SIZE),
        f"() => tf.tensor1d(new Int32Array(tf.util.createShuffledIndices({SIZE})))",
    ),
]

"""Small ONNX files: models with onnxruntime's results for them, and files that must be refused."""

import pickle
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx.numpy_helper import from_array, to_array

random = np.random.default_rng(0)
onnxruntime.set_default_logger_severity(3)

# ONNX's text syntax, after the opset. Inputs in capitals become random weights. The onnx package's
# node tests cover each operator alone, at its newest opset; these are the cases that they leave.
MODELS = {
    "classifier": """13 (float[n,3,h,w] x, float[8,3,3,3] A, float[8] S, float[8] B, float[8] M,
            float[8] V, float[8,8,3,3] C, float[8] D, float[5,8] F, float[5] G) => (float[n,5] y) {
        a = Conv<pads=[1,1,1,1]>(x, A)  v = Abs(V)  b = BatchNormalization(a, S, B, M, v)
        c = Relu(b)  d = MaxPool<kernel_shape=[2,2], strides=[2,2]>(c)
        e = Conv<pads=[1,1,1,1]>(d, C, D)  f = Add(e, d)  g = Relu(f)
        h = GlobalAveragePool(g)  i = Flatten(h)  y = Gemm<transB=1>(i, F, G) }""",
    "encoder": """11 (int64[n,h] ids, float16[9,8] E, float[8,8] Q) => (float[n,?,8] y)
            <int64[1] zero={0}, int64[1] one={1}, int64[1] two={2}, int64[2] heads={2,-1},
             int64[1] last={9223372036854775807}> {
        table = Cast<to=1>(E)  all = Gather(table, ids)  x = Slice(all, one, last, one)
        shape = Shape(x)  outer = Slice(shape, zero, two)  split = Concat<axis=0>(outer, heads)
        q = MatMul(x, Q)  r = Reshape(q, split)  t = Transpose<perm=[0,2,1,3]>(r)
        k = Transpose<perm=[0,2,3,1]>(r)  s = MatMul(t, k)  p = Softmax<axis=3>(s)
        m = MatMul(p, t)  o = Transpose<perm=[0,2,1,3]>(m)  y = Reshape(o, shape) }""",
    "layer_norms": """11 (float[n,h,w] x) => (float[n,h,w] y, float[n,h,w] z)
            <float two={2}, float eps={0.1}> {
        m = ReduceMean<axes=[-1]>(x)  d = Sub(x, m)  p = Pow(d, two)
        v = ReduceMean<axes=[-1]>(p)  e = Add(v, eps)  s = Sqrt(e)  y = Div(d, s)
        u = ReduceMean<axes=[1]>(p)  f = Add(u, eps)  t = Sqrt(f)  z = Div(d, t) }""",
    "sizes_from_data": """13 (float[n,h] x) => (float[?,2] y) <float zero={0}> {
        positive = Greater(x, zero)  places = NonZero(positive)  rows = Transpose(places)
        y = Cast<to=1>(rows) }""",
    "sizes_from_input": """13 (float[12] x, int64[1] end) => (float[?] y) <int64[1] zero={0}> {
        head = Slice(x, zero, end)  y = Neg(head) }""",
    "pass_through": "13 (float[n] x, float[4] W) => (float[n] x, float[4] y) { y = Identity(W) }",
    "short_integers": """18 (int8[7] a, uint16[7] b) => (float[7] y, int32[7] z)
            <int8 k={100}> {
        product = Mul(a, k)  y = Cast<to=1>(product)  flipped = BitwiseNot(b)
        z = Cast<to=6>(flipped) }""",
    "long_integers": """18 (int64[n,h] a, float[n,h] x) => (int64[n,h] y, int64[n,h] z,
            int64[n,h] q, int64[n,h] c) <int64 most={9223372036854775807}, int64 low={-3},
            int64 large={4611686018427387905}, float far={3e9}> {
        clipped = Clip(a, low, most)  y = Min(clipped, most)  is_low = Less(a, low)
        z = Where(is_low, most, large)  negated = Neg(z)  q = Div(negated, large)
        signs = Sign(x)  scaled = Mul(signs, far)  c = Cast<to=7>(scaled) }""",
    "stated_types": """18 (int32[n,h] a, uint16[n,h] b, float16[n,h] x) => (int32[1,1] s,
            int32[n,h] c, int64[n,1] i, uint16[n,h] d, float16[n,h] y, int32[?] r, float[n,h] z)
            <int32 one={1}, int32 four={4}, float third={0.33333}> {
        s = ReduceSum(a)  c = CumSum(a, one)  i = ArgMax<axis=1>(a)  d = BitwiseNot(b)
        y = Add(x, x)  r = Range(one, four, one)  f = Cast<to=1>(a)  g = Mul(f, third)
        half = Cast<to=10>(g)  z = Cast<to=1>(half) }""",
    "doubles": """18 (double[n,h] x) => (double[n,h] y, double[n,h] z)
            <double tenth={0.1}, double far={1e300}> {
        product = Mul(x, tenth)  y = Add(product, x)  is_low = Less(x, tenth)
        z = Where(is_low, tenth, far) }""",
    "attributes_of_opset_11": """11 (float[n,1,h,w] x) => (float[?,?,?,?] y, float[?,?] z) {
        a = Squeeze<axes=[1]>(x)  b, c = Split<axis=1, split=[2,4]>(a)  d = Softmax(c)
        y = Unsqueeze<axes=[-1]>(d)  z = ReduceSum<axes=[1], keepdims=0>(b) }""",
    "backward_slices": """13 (float[n,h] x) => (float[?,?] y, float[?,?] z)
            <int64[1] back={-1}, int64[1] least={-9223372036854775807}, int64[1] far={-100}> {
        y = Slice(x, back, least, back, back)  z = Slice(x, far, least, back, back) }""",
    "decoder_block": """19 (float[n,4,h,w] x, float[8,2,3,3] A, float[8,1,1] P, float[8] S,
            float[8] B, float[16,3,3,2] T, float[6] U) => (float[n,6,?,?] y)
            <float[4] twice={1,1,2,2}, int64[8] pads={0,0,1,0,0,0,-1,2}> {
        a = Conv<group=2, strides=[2,2], auto_pad="SAME_LOWER">(x, A)  b = PRelu(a, P)
        c = InstanceNormalization(b, S, B)  d = Concat<axis=1>(c, a)
        e = Resize<mode="linear">(d, "", twice)  f = Pad<mode="reflect">(e, pads)
        y = ConvTranspose<group=2, strides=[2,1], pads=[1,0,0,1], output_padding=[1,0]>(f, T, U)
        }""",
    "squeeze_and_excite": """17 (float[n,4,h,w] x, float[4,1,3,3] D, float[4,4,1,1] A, float[4] S,
            float[4] B, float[4] M, float[4] V) => (float[n,4,h,w] y, float[?,?,?,?] z)
            <float low={0}, float high={6}> {
        a = Conv<group=4, pads=[1,1,1,1]>(x, D)  v = Abs(V)  b = BatchNormalization(a, S, B, M, v)
        c = Clip(b, low, high)  d = ReduceMean<axes=[2,3]>(a)  e = Conv(d, A)  f = HardSigmoid(e)
        g = Mul(c, f)  y = Softmax<axis=1>(g)  z = DepthToSpace<blocksize=2, mode="CRD">(g) }""",
    "other_ranks": """19 (float[n,3,h] x, float[2,2,4,5,h] v, float[4,3,2] A, float[3,2,2,2,2] B)
            => (float[?,?,?] y, float[?,?,?,?,?] z, int64[?,?,?,?,?] i) {
        a = Conv<dilations=[2]>(x, A)
        y = AveragePool<kernel_shape=[3], strides=[2], pads=[1,1], ceil_mode=1,
            count_include_pad=1>(a)
        b = Conv(v, B)  z, i = MaxPool<kernel_shape=[2,2,2]>(b) }""",
    "resizes": """11 (float[n,2,h,w] x) => (float[?,?,?,?] y, float[?,?,?,?] z)
            <float[0] none={}, float[4] scales={1,1,1.5,0.7}> {
        y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(
            x, none, scales)
        z = Resize<mode="cubic", coordinate_transformation_mode="align_corners">(x, none, scales)
        }""",
    "inexact_scales": """13 (float[n,2,h,w] x) => (float[?,?,?,?] y)
            <float[4] scales={1,1,1.2,1.3333334}> {
        y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(x, "", scales)
        }""",
    "long_output_shape": """13 (float[n,2,3] x, float[2,2,1] T) => (float[n,2,9] y) {
        y = ConvTranspose<strides=[3], output_shape=[9]>(x, T) }""",
    "recurrent": """14 (float[h,3,5] x, float[2,16,5] W, float[2,16,4] R, float[2,32] B,
            float[2,12] P, float[1,12,5] G, float[1,12,4] H, float[1,24] C)
            => (float[h,2,3,4] y, float[2,3,4] c, float[h,1,3,4] z) <int32[3] lengths={5,2,4}> {
        y, last, c = LSTM<hidden_size=4, direction="bidirectional", clip=2.0>(
            x, W, R, B, lengths, "", "", P)
        z = GRU<hidden_size=4, direction="reverse", linear_before_reset=1,
            activations=["HardSigmoid", "Softsign"], activation_alpha=[0.3],
            activation_beta=[0.4]>(x, G, H, C) }""",
    "control_flow": """16 (float[n,4] x, float[4,4] W) => (float[n,4] y, float[?,n,4] z)
            <int64 three={3}, float limit={1e9}, bool yes={1}> {
        rows = Shape<end=1>(x)  is_few = Less(rows, three)
        y = If(is_few) <then_branch = few () => (float[n,4] a) { a = MatMul(x, W) },
            else_branch = many () => (float[n,4] b) { b = Neg(x) }>
        last, z = Loop(three, yes, y) <body = step (int64 i, bool on, float[n,4] s)
                => (bool more, float[n,4] t, float[n,4] u) {
            k = Cast<to=1>(i)  t = Add(s, k)  u = Mul(t, x)  top = ReduceMax<keepdims=0>(t)
            more = Less(top, limit) }> }""",
    "quantized": """13 (float[n,8] x, int8[8,4] W) => (float[n,4] y, int32[n,4] z)
            <float step={0.05}, int8 zero={-3}, float[4] steps={0.01,0.02,0.03,0.04}> {
        q = QuantizeLinear(x, step, zero)  a = DequantizeLinear(q, step, zero)
        w = DequantizeLinear(W, steps)  y = MatMul(a, w)
        d, scale, point = DynamicQuantizeLinear(x)  z = MatMulInteger(d, W, point) }""",
    "optional_inputs": """13 (float[n,2] x, float[2,2] w={1,2,3,4}, float gain={10})
            => (float[n,2] y) { t = Transpose(w)  u = Mul(t, gain)  y = MatMul(x, u) }""",
    "gelus": """17 (float[n,8] x, float[8] B) => (float[n,8] y) {
        a = com.microsoft.BiasGelu(x, B)  b = com.microsoft.FastGelu(a, B)
        c = com.microsoft.QuickGelu(b)  y = com.microsoft.Gelu(c) }""",
}
SIZES = [{"n": 1, "h": 6, "w": 8}, {"n": 3, "h": 6, "w": 5}]

REFUSED = {
    "unsupported": """20 (float[2] x, string[1] text) => (float[2] y) {
        a = Unique(x)  b = Unique(a)  c = com.example.Magic(b)  d = Relu<slope=2>(c)
        e = Pad<mode="mirror">(d, x)  f = Cast<to=17>(e)  g = Add(f)
        h = com.microsoft.Attention<num_heads=1, do_rotary=1>(x, x)
        i = com.microsoft.MultiHeadAttention<num_heads=1>(x, x, x, "", "", "", x, x, x)
        y = If(g) <then_branch = t () => (float[2] p) { p = Col2Im(g) },
            else_branch = e () => (float[2] q) { q = Identity(g) }> }""",
    "future": "999 (float[2] x) => (float[2] y) { y = Relu(x) }",
    "cycle": "13 (float[2] x) => (float[2] y) { a = Add(x, y)  y = Relu(a) }",
    "recursion": """13 (float[2] x) => (float[2] y) { y = own.F(x) }
        <domain: "own"> F(x) => (y) { t = own.F(x)  y = own.F(t) }""",
    "bad_constant": """13 () => (float[5] y) <float[2] w={1,2}, int64[1] s={5}> {
        y = Reshape(w, s) }""",
    "huge_constant": """13 () => (float[?,?] y) <int64[2] s={1000000,1000000}> {
        y = ConstantOfShape(s) }""",
}
PHASES = """17 (float[n,4,1] signal) => (float[n,3] z)
        <float zero={0}, float pi={3.1415927}, int64 real={0}, int64 imaginary={1}> {
    parts = DFT<onesided=1>(signal)  x = Gather<axis=2>(parts, real)
    y = Gather<axis=2>(parts, imaginary)  slope = Div(y, x)  a = Atan(slope)  up = Add(a, pi)
    down = Sub(a, pi)  is_up = Greater(y, zero)  b = Where(is_up, up, down)
    is_left = Less(x, zero)  z = Where(is_left, b, a) }"""
NOISE = """22 (float[n,3] x) => (float[?] a, float[n,3] b, float[?] c, float[n,3] d, bool[n,3] e,
        int32[n,2] f, float[n,3] seeded) {
    a = RandomNormal<shape=[6000], mean=2.0, scale=0.5>()  b = RandomNormalLike<mean=-1.0>(x)
    c = RandomUniform<shape=[6000], low=1.0, high=4.0>()  d = RandomUniformLike<low=-1.0>(x)
    e = Bernoulli<dtype=9>(x)  logits = Log(x)  f = Multinomial<sample_size=2>(logits)
    seeded = RandomUniformLike<seed=0.5>(x) }"""


def sample(value, sizes):
    kind = value.type.tensor_type
    shape = [axis.dim_value or sizes[axis.dim_param] for axis in kind.shape.dim]
    dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type)
    if dtype.kind == "f":
        return random.normal(0, 0.7, shape).astype(dtype)
    return random.integers(-9 if dtype.kind == "i" else 0, 9, shape, dtype)


def parse(text):
    opset, graph = text.split(" ", 1)
    opsets = f'["": {opset}, "com.microsoft": 1]'
    model = onnx.parser.parse_model(f"<ir_version: 9, opset_import: {opsets}> g {graph}")
    for value in [value for value in model.graph.input if re.fullmatch("[A-Z]", value.name)]:
        model.graph.initializer.append(from_array(sample(value, {}), value.name))
        model.graph.input.remove(value)
    return model


def with_results(model):
    session, runs = onnxruntime.InferenceSession(model.SerializeToString()), []
    for sizes in SIZES:
        inputs = {value.name: sample(value, sizes) for value in model.graph.input}
        names = [value.name for value in model.graph.output]
        runs.append((inputs, dict(zip(names, session.run(names, inputs), strict=True))))
    return model.SerializeToString(), runs


def with_gradients(model):
    """PyTorch's, for the sum of the squares of the classifier's results."""
    given = {each.name: torch.tensor(to_array(each)).double() for each in model.graph.initializer}
    A, S, B, M, V, C, D, F, G = (given[name].requires_grad_() for name in "ASBMVCDFG")
    x, nn = sample(model.graph.input[0], SIZES[0]), torch.nn.functional
    a = nn.conv2d(torch.tensor(x).double(), A, padding=1)
    d = nn.max_pool2d(nn.batch_norm(a, M.detach(), abs(V.detach()), S, B).relu(), 2)
    y = nn.linear((nn.conv2d(d, C, D, padding=1) + d).relu().mean((2, 3)), F, G)
    (y**2).sum().backward()
    gradients = {k: each.grad.float().numpy() for k, each in given.items() if each.grad is not None}
    return model.SerializeToString(), x, gradients


def with_weight(**fields):
    """A model whose output is the tensor with these fields."""
    model = parse("13 () => (float[4] y) { y = Identity(W) }")
    model.graph.initializer.add(**{"name": "W", "dims": [4], "data_type": 1} | fields)
    return model.SerializeToString()


def external(**entries):
    pairs = [{"key": key, "value": value} for key, value in entries.items()]
    return with_weight(data_location=onnx.TensorProto.EXTERNAL, external_data=pairs)


files = {name: parse(text).SerializeToString() for name, text in REFUSED.items()}
files |= {
    "listed_floats": with_weight(float_data=[1, -2, 0.5, 3]),
    "listed_doubles": with_weight(data_type=11, double_data=[1, -2, 0.5, 3]),
    "listed_halves": with_weight(data_type=10, int32_data=[0x3C00, 0xC000, 0x3800, 0x4200]),
    "listed_bfloats": with_weight(data_type=16, int32_data=[0x3F80, 0xC000, 0x3F00, 0x4040]),
    "claims_too_much": with_weight(dims=[2**29], raw_data=bytes(16)),
    "claims_the_impossible": with_weight(dims=[2**40, 2**40], raw_data=bytes(16)),
    "negative_size": with_weight(dims=[-4], raw_data=bytes(16)),
    "external": external(location="data/weights #1.bin", offset="8", length="16"),
    "external_length": external(location="weights.bin", length="1000000000000"),
    "external_offset": external(location="weights.bin", offset="-8"),
}
outside = ("../secret.bin", "a/../../secret.bin", "/tmp/secret.bin", "..\\secret.bin", "C:x", "")
content = {
    "models": {name: with_results(parse(text)) for name, text in MODELS.items()},
    "files": files,
    "phases": parse(PHASES).SerializeToString(),
    "noise": parse(NOISE).SerializeToString(),
    "partly_learned": [
        parse(text).SerializeToString()
        for text in [
            """13 (float[n,2,3,3] x, float[2] S, float[2] B) => (float[n,2,3,3] y) {
                v = Identity(S)  m = Identity(B)  c = Identity(B)
                a = BatchNormalization(x, S, B, m, v)  y = BatchNormalization(a, S, c, m, v) }""",
            """13 (float[n,4] x, float[4,4] W, float[4] B) => (float[n,4] y) <float s={0.1}> {
                q = QuantizeLinear(W, s)  w = DequantizeLinear(q, s)  p = MatMul(x, w)
                y = Add(p, B) }""",
            """13 (float[n,4] x, int8[4,4] W, float[4] S, float[4] B) => (float[n,4] y) {
                q, s, z = DynamicQuantizeLinear(x)  p = MatMulInteger(q, W, z)  c = Cast<to=1>(p)
                k = Mul(s, S)  d = Mul(c, k)  y = Add(d, B) }""",
        ]
    ],
    "tuning": with_gradients(parse(MODELS["classifier"])),
    "outside": {location: external(location=location) for location in outside},
}
(Path(sys.argv[1]) / "onnx_models.pickle").write_bytes(pickle.dumps(content))

"""What the onnx package's node tests leave out, with onnxruntime's results."""

import pickle
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper

random = np.random.default_rng(0)
onnxruntime.set_default_logger_severity(3)
cases = []


def floats(*shape):
    return random.normal(0, 0.7, shape).astype(np.float32)


def steps(dtype, *shape):
    """Signed ones have 7 bits, since with more onnxruntime's sums saturate on AVX2."""
    return random.integers(*((-64, 64) if dtype is np.int8 else (0, 256)), shape, dtype)


def add(name, model, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    content = model.SerializeToString()
    names = [value.name for value in model.graph.input]
    feed = dict(zip(names, map(np.asarray, inputs), strict=True))
    outputs = onnxruntime.InferenceSession(content, options).run(None, feed)
    operators = {f"{node.domain}.{node.op_type}".lstrip(".") for node in model.graph.node}
    data = [(list(feed.values()), outputs)]
    cases.append({"name": name, "model": content, "operators": operators, "data": data})


def node(name, operator, *inputs, outputs="y", opset=17, **attributes):
    """An input that is None is left out. Each letter is an output, and a dash leaves one out."""
    domain, _, operator = operator.rpartition(".")
    names = ["" if value is None else f"x{k}" for k, value in enumerate(inputs)]
    given = {name: value for name, value in zip(names, inputs, strict=True) if name}
    results = [letter.strip("-") for letter in outputs]
    graph = helper.make_graph(
        [helper.make_node(operator, names, results, domain=domain, **attributes)],
        name,
        [
            helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for k, x in given.items()
        ],
        [onnx.ValueInfoProto(name=result) for result in results if result],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    add(name, helper.make_model(graph, ir_version=9, opset_imports=opsets), list(given.values()))


def ort(name, operator, *inputs, **attributes):
    node(name, f"com.microsoft.{operator}", *inputs, **attributes)


def text(name, opset, source, *inputs):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "own": 1]>'
    add(name, onnx.parser.parse_model(f"{header} g {source}"), inputs)


def old_opsets():
    image = floats(1, 2, 4, 5)
    node("upsample_7", "Upsample", image, opset=7, scales=[1.0, 1, 1.5, 2.5], mode="linear")
    node("resize_10", "Resize", image, np.float32([1, 1, 0.6, 1.7]), opset=10)
    statistics = [*floats(3, 2, 4, 5), abs(floats(2, 4, 5))]
    node("batch_norm_7", "BatchNormalization", image, *statistics, opset=7, spatial=0)
    node(
        "group_norm_18",
        "GroupNormalization",
        floats(1, 6, 5),
        *floats(2, 3),
        opset=18,
        num_groups=3,
    )
    node("clip_7", "Clip", image, opset=7, min=-0.5)
    node("pad_7", "Pad", image, opset=7, pads=[0, 0, 1, 0, 0, 0, 0, 2], value=3.0)
    node("slice_7", "Slice", image, opset=7, starts=[1, -3], ends=[3, 99], axes=[2, 3])


def signals_and_regions():
    node("dft_padded", "DFT", floats(2, 6, 2), np.int64(8))
    node("stft_complex", "STFT", floats(2, 21, 2), np.int64(3), floats(8), onesided=0)
    settings = np.int64(20), np.int64(400), np.int64(16000), np.float32(20), np.float32(7600)
    node("mel_for_speech", "MelWeightMatrix", *settings)
    boxes = np.float32([[0, 0, 13, 11], [-6, 2, 5, 19], [3, 3, 3, 3], [4.5, 1, 7, 2.5]])
    inputs = floats(2, 4, 6, 7), boxes, np.int64([1, 0, 1, 1])
    sizes = {"output_height": 2, "output_width": 3, "spatial_scale": 0.5}
    node("regions_adaptive", "RoiAlign", *inputs, **sizes)
    node("no_regions", "RoiAlign", inputs[0], boxes[:0], inputs[2][:0], **sizes)
    node("regions_10", "RoiAlign", *inputs, opset=10, **sizes)


def quantized():
    # Its sums are far past 2 ** 24, where float32 has no odd numbers.
    large = [steps(np.uint8, *shape) | 0xF0 for shape in ((2, 64, 3, 4), (4, 64, 3, 3))]
    node("long_integer_sums", "ConvInteger", *large, np.uint8(1), np.uint8(2), pads=[1, 0, 1, 0])
    x = steps(np.uint8, 2, 64, 3, 4), np.float32(0.02), np.uint8(131)
    filters = steps(np.int8, 4, 64, 3, 3), np.float32([2, 3, 4, 5]) / 1000, np.zeros(4, np.int8)
    result = np.float32(0.11), np.uint8(120), np.int32([9000, -9000, 0, 77])
    node("quantized_channels", "QLinearConv", *x, *filters, *result, pads=[1, 0, 1, 0])
    b = steps(np.int8, 4, 3), np.float32([2, 3, 4]) / 100, np.zeros(3, np.int8)
    node("quantized_columns", "QLinearMatMul", *x, *b, *result[:2])
    ort("scaled_product", "MatMulIntegerToFloat", x[0], b[0], x[1], b[1], x[2], b[2], floats(3))
    ort("dynamic_product", "DynamicQuantizeMatMul", floats(2, 3, 4), *b, floats(3))
    weights = steps(np.int8, 2, 4, 16), steps(np.int8, 2, 4, 16), floats(2, 32)
    scales = (
        abs(floats(2, 16)) / 90,
        np.zeros((2, 16), np.int8),
        np.float32([0.01, 0.02]),
        np.int8([3, -4]),
    )
    inputs = floats(3, 1, 4), *weights, *[None] * 4, *scales
    ort(
        "lstm",
        "DynamicQuantizeLSTM",
        *inputs,
        outputs="yhc",
        hidden_size=4,
        direction="bidirectional",
    )


def fused():
    x, skip, vectors = floats(2, 3, 8), floats(2, 3, 8), floats(3, 8)
    ort("skip_norm", "SkipLayerNormalization", x, skip[:1], *vectors, outputs="y--s")
    ort(
        "skip_rms",
        "SkipSimplifiedLayerNormalization",
        x,
        skip,
        *vectors[:2],
        outputs="y--s",
        epsilon=0.1,
    )
    node("rms", "SimplifiedLayerNormalization", x, vectors[0], outputs="yi", epsilon=0.1)
    ids, mask = np.int32([[4, 0, 2], [1, 1, 3]]), np.int32([[1, 1, 1], [1, 0, 0]])
    tables = floats(5, 8), floats(6, 8)
    ort(
        "embed",
        "EmbedLayerNormalization",
        ids,
        ids % 2,
        *tables,
        floats(2, 8),
        *vectors[:2],
        mask,
        outputs="yms",
    )
    ort(
        "embed_at",
        "EmbedLayerNormalization",
        ids,
        None,
        *tables,
        None,
        *vectors[:2],
        None,
        ids[:1],
        outputs="ym",
    )
    ort("product", "FusedMatMul", x, skip, transB=1, alpha=0.3)
    ort("product_batches", "FusedMatMul", x, skip, transA=1, transBatchA=1, transBatchB=1)
    ort(
        "gemm",
        "FusedGemm",
        x[0],
        skip[0],
        floats(3),
        transB=1,
        activation="LeakyRelu",
        activation_alpha=0.3,
    )
    layer = floats(1, 4, 3, 3), floats(4, 4, 2, 2), floats(4)
    ort(
        "conv",
        "FusedConv",
        *layer,
        floats(1, 4, 2, 2),
        activation="Clip",
        activation_params=[-0.2, 0.6],
    )
    ort("conv_gate", "FusedConv", *layer, activation="HardSigmoid", activation_params=[0.3, 0.4])


def attention():
    x, weights, bias, past = floats(2, 3, 16), floats(16, 48), floats(48), floats(2, 2, 2, 2, 8)
    flags, offsets = np.int32([[1, 1, 1, 1, 0], [0, 1, 1, 0, 1]]), floats(1, 2, 3, 5)
    two = {"num_heads": 2}
    ort("bert", "Attention", x, weights, bias, np.int32([3, 1]), **two)
    ort(
        "padded_left",
        "Attention",
        x,
        weights,
        bias,
        np.int32([3, 2, 1, 0]),
        qkv_hidden_sizes=[20, 20, 8],
        **two,
    )
    ort(
        "gpt",
        "Attention",
        x,
        weights,
        bias,
        flags,
        past,
        outputs="yp",
        unidirectional=1,
        scale=0.2,
        **two,
    )
    q, k, v = floats(3, 2, 3, 16)
    inputs = q, k, v, bias, flags, offsets, *past
    ort("heads", "MultiHeadAttention", *inputs, outputs="ykv", mask_filter_value=-2.0, **two)
    ort(
        "heads_causal",
        "MultiHeadAttention",
        q,
        k,
        v,
        *[None] * 3,
        *past,
        outputs="ykv",
        unidirectional=1,
        **two,
    )
    ort("heads_cross", "MultiHeadAttention", q, *past, bias, **two)
    ort(
        "heads_by_query",
        "MultiHeadAttention",
        q,
        k,
        v,
        None,
        np.int32(floats(2, 3, 3) > 0) | np.eye(3, dtype="i4"),
        **two,
    )

    angles = floats(9, 8) * 3
    tables, places = (np.cos(angles), np.sin(angles)), np.int64([[5, 0, 2], [1, 8, 3]])
    q, k, v, past = floats(2, 3, 64), floats(2, 3, 32), floats(2, 3, 32), floats(2, 2, 2, 2, 16)
    ort("rotary_from", "RotaryEmbedding", k, np.int64([4]), *tables)
    halves = [table[:, :4].copy() for table in tables]
    ort(
        "rotary_part",
        "RotaryEmbedding",
        k,
        places,
        *halves,
        interleaved=1,
        rotary_embedding_dim=8,
        **two,
    )

    def grouped(name, *inputs, outputs="ykv", **attributes):
        ort(
            name,
            "GroupQueryAttention",
            *inputs,
            outputs=outputs,
            num_heads=4,
            kv_num_heads=2,
            **attributes,
        )

    prompt = None, None, np.int32([2, 2]), np.int32(3)
    grouped("prompt", np.concatenate([q, k, v], -1), None, None, *prompt, *tables, do_rotary=1)
    token = q[:, :1], k[:, :1], v[:, :1]
    grouped(
        "token",
        *token,
        *past,
        np.int32([2, 1]),
        np.int32(3),
        *tables,
        do_rotary=1,
        rotary_interleaved=1,
    )
    grouped(
        "roomy_cache", *token, *floats(2, 2, 2, 6, 16), np.int32([2, 1]), np.int32(3), scale=0.4
    )
    more = q[:1], k[:1], v[:1], *past[:, :1], np.int32([4]), np.int32(5)
    grouped(
        "window", *more, *tables, places[:1], floats(1, 4, 3, 5), do_rotary=1, local_window_size=2
    )
    grouped("capped", *more, softcap=0.5, smooth_softmax=1)
    grouped("sinks", *more, *[None] * 4, floats(4))


def graphs():
    text(
        "functions",
        18,
        """(float[2,3] x, bool on) => (float[2,3] y, float[2,3] z, float[2,3] w) {
            y = own.Twice<slope=0.5>(x, on)  t, z = own.Leak(y)  w = own.Floor(x, t) }
        <domain: "own", opset_import: ["": 18]> Leak<slope: float = 0.25>(x) => (t, y) {
            t = Neg(x)  y = LeakyRelu<alpha: float = @slope>(t) }
        <domain: "own", opset_import: ["": 18]> Floor(x, t, high) => (y) {
            top = ReduceMin<keepdims=0>(t)  y = Clip(x, top, high) }
        <domain: "own", opset_import: ["": 18, "own": 1]> Twice<slope>(a, on) => (b) {
            x, t = own.Leak<slope: float = @slope>(a)
            b = If(on) <then_branch = p () => (float[2,3] y) { u, y = own.Leak(t) },
                else_branch = q () => (float[2,3] z) { z = Identity(x) }> }""",
        floats(2, 3),
        True,
    )
    text(
        "sequences",
        17,
        """(float[2,7] x) => (float[?,?,?] y, float[?,?] z, int64 n)
                <int64 three={3}, int64 back={-2}> {
            a = SplitToSequence<axis=1>(x, three)  z = SequenceAt(a, back)  b = SequenceErase(a)
            m = Neg(z)  c = SequenceInsert(b, m, back)  n = SequenceLength(c)
            y = ConcatFromSequence<axis=-1, new_axis=1>(c) }""",
        floats(2, 7),
    )
    body = """body = b (float[2] s, float[2] a) => (float[2] t, float[2] u) {
        t = Add(s, a)  u = Mul(t, a) }"""
    text(
        "scan_backwards",
        16,
        f"""(float[2] s0, float[2,3] x) => (float[2] y, float[2,3] z) {{
            y, z = Scan<num_scan_inputs=1, scan_input_axes=[-1], scan_input_directions=[1],
                scan_output_axes=[1], scan_output_directions=[1], {body}>(s0, x) }}""",
        floats(2),
        floats(2, 3),
    )
    text(
        "scan_8",
        8,
        f"""(int64[2] n, float[2,2] s0, float[2,3,2] x) => (float[2,2] y, float[2,3,2] z) {{
            y, z = Scan<num_scan_inputs=1, directions=[1], {body}>(n, s0, x) }}""",
        np.int64([3, 2]),
        floats(2, 2),
        floats(2, 3, 2),
    )


for family in (old_opsets, signals_and_regions, quantized, fused, attention, graphs):
    family()
(Path(sys.argv[1]) / "operator_cases.pickle").write_bytes(pickle.dumps(cases))

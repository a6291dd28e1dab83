"""Large weights, which go from the file to the GPU one at a time."""

import gc
import random
import tracemalloc
from itertools import chain

import js
import numpy as np
import pytest
from pyodide.ffi import run_sync, to_js
from support import assert_identical, assert_matches, counting, sample

import pykernels as pk
from pykernels.backends.current import get_device
from pykernels.onnx import schema

CODES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
CODES |= {"float16": 10, "float64": 11}
BFLOAT16 = 16
MIB = 2**20


def tensor(name, values, **fields):
    data = {} if any(key.endswith("_data") for key in fields) else {"raw_data": values.tobytes()}
    code = BFLOAT16 if values.dtype == np.uint16 else CODES[values.dtype.name]
    return {"name": name, "dims": values.shape, "data_type": code} | data | fields


def node(text, **attributes):
    """As in "y = Add a b". An attribute is an int, a list of them, a tensor or a graph."""
    outputs, (operator, *inputs) = (part.split() for part in text.split("="))
    listed = []
    for name, value in attributes.items():
        kind, field = {int: (2, "i"), list: (7, "ints"), dict: (4, "t")}[type(value)]
        kind, field = (5, "g") if name.endswith("_branch") else (kind, field)
        listed.append({"name": name, "type": kind, field: value})
    return {"op_type": operator, "input": inputs, "output": outputs, "attribute": listed}


def graph(nodes, tensors=(), inputs="", outputs="y"):
    ends = {"input": inputs, "output": outputs}
    named = {key: [{"name": name} for name in names.split()] for key, names in ends.items()}
    return {"node": nodes, "initializer": tensors} | named


def model_file(*parts, **named):
    model = schema.Model(graph=graph(*parts, **named), opset_import=[{"version": 19}])
    return model.SerializeToString()


def heap_peak(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("source", ["bytearray", "path", "external", "url"])
def test_the_heap_holds_one_tensor_at_a_time(source, tmp_path):
    """Each way to a weight has four of them, so any that held them all would pass the limit."""
    base, nodes, tensors, expected = sample((512, 512)), [], [], {}
    ones = np.ones(512, np.float32)
    small = [tensor("ones", ones), tensor("yes", np.array(True))]

    def add(name, values):
        if source != "external":
            return tensor(name, values)
        values.tofile(tmp_path / name)
        entries = [{"key": "location", "value": name}]
        return tensor(name, values, data_location=1, external_data=entries)

    for n in range(4):
        w = base + n
        tensors += [add(f"a{n}", w), add(f"t{n}", w), add(f"f{n}", w.reshape(512, 512, 1, 1))]
        branch = graph([], [add(f"g{n}", w)], outputs=f"g{n}")
        nodes += [
            node(f"c{n} = Constant", value=add(f"c{n}", w)),
            node(f"u{n} = Transpose t{n}"),
            node(f"i{n} = If yes", then_branch=branch, else_branch=graph([], outputs="ones")),
            node(f"p{n} = Conv x f{n}"),
            node(f"b{n} = BatchNormalization p{n} ones ones ones ones"),
        ]
        normed = (w.sum(1, dtype=float) - 1) / np.sqrt(1 + 1e-5) + 1
        expected |= {f"a{n}": w, f"c{n}": w, f"u{n}": w.T, f"i{n}": w}
        expected[f"b{n}"] = normed.reshape(1, -1, 1, 1)
    content = model_file(nodes, tensors + small, "x", " ".join(expected))
    (path := tmp_path / "model.onnx").write_bytes(content)
    url = js.URL.createObjectURL(js.Blob.new(to_js([content])))
    given = bytearray(content) if source == "bytearray" else path

    def load():
        return run_sync(pk.onnx.load_url(url)) if source == "url" else pk.onnx.load(given)

    load()  # so that imports are not counted
    model, peak = heap_peak(load)
    js.URL.revokeObjectURL(url)
    assert peak < 3.5 * MIB
    results = model(ones.reshape(1, -1, 1, 1))
    for name in ("a3", "c2", "u1", "i0"):
        assert_identical(results[name], expected[name])
    assert_matches(results["b3"], expected["b3"], atol=1e-3)


@pytest.mark.parametrize("name", ["y", "yy"])
def test_bytes_are_uploaded_from_where_they_lie(name):
    """With one name or the other, the data is not aligned, which only WebGL minds."""
    content = model_file([], [tensor(name, w := sample(MIB // 4))], outputs=name)
    pk.onnx.load(content)
    model, peak = heap_peak(lambda: pk.onnx.load(content))
    assert peak < MIB * (0.2 if pk.device_info().backend == "webgpu" else 1.2)
    assert_identical(model()[name], w)


def bfloat_bits(values):
    return (values.view(np.uint32) >> 16).astype(np.uint16)


def from_bfloat_bits(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def test_each_way_to_store_a_large_tensor():
    floats, integers = sample((50, 90)), sample((50, 90), np.int64)
    halves, bits, doubles = floats.astype(np.float16), bfloat_bits(floats), floats.astype(float)
    signed, flags = sample((50, 90), np.int8), sample((50, 90), np.uint8) % 3
    cases = [
        (floats, {"float_data": [floats.tobytes()]}, floats),
        (doubles, {"double_data": [doubles.tobytes()]}, doubles),
        (integers, {}, integers),
        (halves, {}, halves.astype(np.float32)),
        (bits, {}, from_bfloat_bits(bits)),
        (signed, {}, signed),
        (flags, {"data_type": CODES["bool"]}, flags > 0),
    ]
    tensors = [tensor("w" * (n + 1), x, **fields) for n, (x, fields, _) in enumerate(cases)]
    content = bytearray(model_file([], tensors, outputs=" ".join(t["name"] for t in tensors)))
    model = pk.onnx.load(content)
    content.clear()  # which fails while a view of it is held
    for result, (_, _, expected) in zip(model().values(), cases, strict=True):
        assert_identical(result, expected)


def delimited(number, body):
    length, size = bytearray(), len(body)
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + body


def with_packed_list(dims, packed):
    """Protobuf merges a second graph into the first."""
    head = schema.Tensor(name="y", dims=dims, data_type=CODES["uint8"]).SerializeToString()
    return model_file([]) + delimited(7, delimited(5, head + delimited(5, packed)))


def test_a_long_list_of_integers():
    values = sample(6000, np.uint8)
    packed = b"".join(bytes([n, 1] if n > 127 else [n]) for n in values.tolist())
    assert_identical(pk.onnx.load(with_packed_list([6000], packed))()["y"], values)
    for dims, data, cause in (
        ([6001], packed, "needs 6,001 bytes, but it has 6,000"),
        ([2**29], packed, "cannot list the shape"),
        ([6000], packed + b"\x80", "'y' is corrupt"),
    ):
        with pytest.raises(ValueError, match=cause):
            pk.onnx.load(with_packed_list(dims, data))


def test_calls_on_a_large_weight_fold_without_a_draw():
    w = sample((60, 80))
    settings = {"shape": [40, -1], "zero": [0], "two": [2], "parts": [30, 10]}
    tensors = [tensor(name, np.int64(value)) for name, value in settings.items()]
    nodes = [
        node("t = Transpose w"),
        node("r = Reshape t shape"),
        node("p q = Split r parts"),
        node("rows = Slice v zero two"),
        node("size = Shape q"),
        node("half = Cast q", to=CODES["float16"]),
        node("whole = Cast p", to=CODES["int64"]),
    ]
    with counting() as change:
        model = pk.onnx.load(
            model_file(
                nodes, [tensor("w", w), tensor("v", w), *tensors], "", "p rows size half whole"
            )
        )
    assert (change.uploads, change.draws) == (4, 0)
    p, q = np.split(w.T.reshape(40, -1), [30])
    expected = [p, w[:2], np.int64(q.shape), np.float32(np.float16(q)), np.int64(p)]
    for result, values in zip(model().values(), expected, strict=True):
        assert_identical(result, values)


def test_a_weight_with_several_names_is_uploaded_once():
    nodes = [node("y = Identity w"), node("z = Cast w", to=CODES["float32"])]
    with counting() as change:
        pk.onnx.load(model_file(nodes, [tensor("w", sample((50, 50)))], outputs="w y z"))
    assert change.uploads == 1


def gpu_bytes():
    gc.collect()
    get_device().pool.trim(0, 0)
    return pk.stats().texture_bytes


def compact(values, kind):
    """What a file stores, and the values that it stands for."""
    if kind == "bfloat16":
        return (bits := bfloat_bits(values)), from_bfloat_bits(bits)
    stored = (values * (8 if kind == "int8" else 1)).astype(kind)
    return stored, stored.astype(np.float32)


def assert_stays_compact(content, inputs, reference):
    """With several shapes, since each has a trace of its own."""
    before = gpu_bytes()
    model = pk.onnx.load(content)
    for x in inputs:
        expected = reference(x.astype(float) if x.dtype.kind == "f" else x)
        assert_matches(model(x)["y"], np.float32(expected), atol=1e-5 * abs(expected).max())
    assert 0.95 < (gpu_bytes() - before) / len(content) < 1.2


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["float16", "bfloat16", "int8"])
def test_a_language_models_weights_stay_compact(kind):
    stored, (table, first, second, third) = zip(
        *(compact(sample((256, 256), seed=seed), kind) for seed in range(4)), strict=True
    )
    nodes = [
        *(node(f"{name} = Cast {name.upper()}", to=CODES["float32"]) for name in "eabc"),
        node("rows = Gather e x"),
        node("p = MatMul rows a"),
        node("q = Gemm p b", transB=1),
        node("turned = Transpose c"),
        node("r = MatMul q turned"),
        node("tied = Transpose e"),
        node("y = MatMul r tied"),
    ]
    assert_stays_compact(
        model_file(nodes, list(map(tensor, "EABC", stored)), "x"),
        [np.arange(count) for count in (2, 3)],
        lambda x: table[x].astype(float) @ first @ second.T @ third.T @ table.T,
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["float16", "int8"])
def test_filters_stay_compact(kind):
    (stored, filters), gains = compact(sample((128, 128, 3, 3)), kind), sample(128, seed=1)
    ones = np.ones(128, np.float32)
    nodes = [
        node("f = DequantizeLinear w gains", axis=0) if kind == "int8" else node("f = Identity w"),
        node("c = Conv x f"),
        node("y = BatchNormalization c gains ones ones ones"),
    ]
    filters = filters * (gains.reshape(-1, 1, 1, 1) if kind == "int8" else 1)

    def reference(x):
        sums = np.einsum("nihw,oihw->no", x, filters)
        return ((sums - 1) / np.sqrt(1 + 1e-5) * gains + 1)[..., None, None]

    tensors = [tensor("w", stored), tensor("gains", gains), tensor("ones", ones)]
    inputs = [sample((count, 128, 3, 3)) for count in (2, 3)]
    assert_stays_compact(model_file(nodes, tensors, "x"), inputs, reference)


def integer_layer(operator, n, w):
    """Nodes and tensors that lead from x{n} to x{n + 1}, and the same in NumPy."""
    count = len(w)
    scales, zeros = np.float32(2.0 ** -(9 + np.arange(count) % 2)), sample(count, np.int8, n) % 3
    bias = np.arange(count, dtype=np.int32) * 99 * (operator == "QLinearConv")
    tensors = list(map(tensor, (f"{c}{n}" for c in "wszb"), (w, scales, zeros, bias)))
    operands = f"x{n} one mid w{n} s{n} z{n} one mid"
    nodes = {
        "QLinearMatMul": [node(f"x{n + 1} = QLinearMatMul {operands}")],
        "QLinearConv": [node(f"x{n + 1} = QLinearConv {operands} b{n}", pads=[1] * 4)],
        "ConvInteger": [
            node(f"c{n} = ConvInteger x{n} w{n} mid z{n}", pads=[1] * 4),
            node(f"f{n} = DequantizeLinear c{n} s{n}"),
            node(f"x{n + 1} = QuantizeLinear f{n} one mid"),
        ],
    }[operator]

    def reference(x):
        if w.ndim == 2:
            return np.clip(np.rint((x - 128.0) @ (w - 1.0 * zeros) * scales) + 128, 0, 255)
        padded = np.pad(x - 128.0, [(0, 0), (0, 0), (1, 1), (1, 1)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
        sums = np.tensordot(windows, w - 1.0 * zeros[:, None, None, None], ([1, 4, 5], [1, 2, 3]))
        return np.clip(np.rint((sums + bias) * scales) + 128, 0, 255).transpose(0, 3, 1, 2)

    return nodes, tensors, reference


@pytest.mark.slow
@pytest.mark.parametrize("operator", ["QLinearMatMul", "QLinearConv", "ConvInteger"])
def test_integer_layers_stay_compact_for_any_number_of_shapes(operator):
    """The model is so deep that its trace is drawn in several parts."""
    shape, pixels = ((128, 128), ()) if operator == "QLinearMatMul" else ((48, 48, 3, 3), (2, 2))
    weights = [np.random.default_rng(n).integers(-128, 128, shape, np.int8) for n in range(12)]
    nodes, tensors, references = zip(
        *(integer_layer(operator, n, w) for n, w in enumerate(weights)), strict=True
    )
    shared = [tensor("one", np.float32(1)), tensor("mid", np.uint8(128))]
    content = model_file([*chain(*nodes)], [*chain(shared, *tensors)], "x0", "x12")
    before, sizes = gpu_bytes(), []
    model = pk.onnx.load(content)
    for count in (2, 3, 5):
        x = expected = np.random.default_rng(0).integers(0, 256, (count, shape[0], *pixels), "u1")
        for reference in references:
            expected = reference(expected)
        assert_identical(model(x)["x12"], np.uint8(expected))
        sizes.append(gpu_bytes() - before)
    assert 0.95 * len(content) < sizes[0] == sizes[-1] < 1.2 * len(content)


def test_a_float16_weight_can_be_trained():
    stored, w = compact(sample((64, 64)), "float16")
    content = model_file([node("y = Gemm x w", transB=1)], [tensor("w", stored)], "x")
    model, x = pk.onnx.load(content, trainable=True), sample((2, 64))
    assert_identical(model.weights["w"], w)
    slopes = pk.grad(lambda weights: model.with_weights(weights)(x)["y"].sum())(model.weights)
    assert_matches(slopes["w"], np.broadcast_to(x.sum(0), w.shape))


LARGE_FILE = model_file(
    [node("c = Constant", value=tensor("c", sample(1100))), node("y = Add c w")],
    [tensor("w", sample(1100))],
)


def test_a_large_file_cut_anywhere_is_refused_before_any_upload():
    with counting() as change:
        for length in [*range(1, 60), *range(60, len(LARGE_FILE), 97), len(LARGE_FILE) - 1]:
            with pytest.raises(ValueError, match="cut short"):
                pk.onnx.load(LARGE_FILE[:length])
        lying = [tensor("y", sample(1100)), tensor("w", sample(1100), dims=[2**29])]
        with pytest.raises(ValueError, match="needs 2,147,483,648 bytes, but it has 4,400"):
            pk.onnx.load(model_file([], lying))
    assert change.uploads == 0


def test_a_large_file_with_a_damaged_outline_loads_or_is_a_value_error():
    chance, refused = random.Random(0), 0
    for place in [*range(60), *range(4420, 4500)]:
        content = bytearray(LARGE_FILE)
        content[place] ^= 1 << chance.randrange(8)
        try:
            pk.onnx.load(content)
        except ValueError:
            refused += 1
    assert refused > 50


def test_graphs_nested_without_end_are_refused():
    content = delimited(5, delimited(9, bytes(5000)))
    for _ in range(400):
        content = delimited(1, delimited(5, delimited(6, content)))
    with pytest.raises(ValueError, match="nested too deeply"):
        pk.onnx.load(delimited(7, content))

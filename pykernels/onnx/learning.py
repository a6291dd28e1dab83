"""Which of a graph's initializers training may change."""

from .graph import Graph

# The inputs that are measured and not learned: running statistics, and the scales of integers.
_MEASURED = {
    "BatchNormalization": slice(3, 5),
    "DequantizeLinear": slice(1, 3),
    "OneHot": slice(1, 3),
    "com.microsoft.MatMulIntegerToFloat": slice(2, 6),
    "com.microsoft.MatMulNBits": slice(2, 4),
}
# They round their inputs, so no gradient gets through.
_QUANTIZERS = (
    "DynamicQuantizeLinear",
    "QLinearConv",
    "QLinearMatMul",
    "QuantizeLinear",
    "com.microsoft.DynamicQuantizeLSTM",
    "com.microsoft.DynamicQuantizeMatMul",
)


def separate_equal_weights(graph: Graph) -> None:
    """Exporters write weights that happen to be equal as one, and an Identity for each other."""
    variable, calls = {info.name for info in graph.optional_inputs}, []
    for call in graph.calls:
        if call.operator == "Identity" and call.inputs[0] in graph.constants.keys() - variable:
            graph.constants[call.outputs[0]] = graph.constants[call.inputs[0]]
        else:
            calls.append(call)
    graph.calls = calls


def learned_names(graph: Graph) -> list[str]:
    """Scalars are left out, since they are exponents, epsilons and the like."""
    calls = list(graph.all_calls())
    scales = {n for c in calls if c.operator == "DynamicQuantizeLinear" for n in c.outputs[1:]}
    measured: set[str] = set()
    rounded: set[str] = set()
    for call in reversed(calls):
        measured.update(call.inputs[_MEASURED.get(call.operator, slice(0))])
        is_copy = len(call.inputs) == 1 and not measured.isdisjoint(call.outputs)  # as a Cast is
        if is_copy or (call.operator == "Mul" and not scales.isdisjoint(call.inputs)):
            measured.update(call.inputs)
        if call.operator in _QUANTIZERS or not rounded.isdisjoint(call.outputs):
            rounded.update(call.reads())
    fixed = measured | rounded
    return [
        name
        for name, value in graph.constants.items()
        if value.dtype.kind == "f" and value.ndim and name not in fixed
    ]

"""Which of a graph's initializers training may change."""

from .graph import Graph

# The inputs that are measured and not learned: running statistics, and the scales of integers.
_MEASURED = {
    "BatchNormalization": slice(3, 5),
    "DequantizeLinear": slice(1, 3),
    "QuantizeLinear": slice(1, 3),
    "com.microsoft.MatMulNBits": slice(2, 4),
}


def learned_names(graph: Graph) -> list[str]:
    """Scalars are left out, since they are exponents, epsilons and the like."""
    measured: set[str] = set()
    for call in reversed(list(graph.all_calls())):
        measured.update(call.inputs[_MEASURED.get(call.operator, slice(0))])
        if len(call.inputs) == 1 and not measured.isdisjoint(call.outputs):
            measured.update(call.inputs)  # as through a Cast or an Identity
    return [
        name
        for name, value in graph.constants.items()
        if value.dtype.kind == "f" and value.ndim and name not in measured
    ]

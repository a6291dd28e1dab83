"""Changes to a graph that are made once, at load."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable

import numpy as np

from .graph import Call, Graph, private_name
from .weights import can_rewrite, scaled

_BOOL = 9


def drop_unused(graph: Graph) -> None:
    needed, kept = {output.name for output in graph.outputs}, []
    for call in reversed(graph.calls):
        if not needed.isdisjoint(call.outputs):
            kept.append(call)
            needed.update(call.reads())
    graph.calls = kept[::-1]
    graph.constants = {name: value for name, value in graph.constants.items() if name in needed}


def fold_batch_norms(graph: Graph) -> None:
    """A batch norm after a convolution becomes part of its filters and bias."""
    uses = Counter(graph.reads())
    convolutions = {call.outputs[0]: call for call in graph.calls if call.operator == "Conv"}
    kept = []
    for call in graph.calls:
        is_norm = call.operator == "BatchNormalization" and len(call.outputs) == 1
        is_candidate = is_norm and uses[call.inputs[0]] == 1 and call.inputs[0] in convolutions
        if not (is_candidate and _fold(graph, convolutions[call.inputs[0]], call)):
            kept.append(call)
    graph.calls = kept


def _fold(graph: Graph, convolution: Call, norm: Call) -> bool:
    names = [convolution.inputs[1], *norm.inputs[1:], *convolution.inputs[2:]]
    if norm.attributes.get("training_mode") or not all(
        can_rewrite(graph.constants.get(name)) for name in names
    ):
        return False
    filters, *vectors = (graph.constants[name] for name in names)
    if any(vector.shape != filters.shape[:1] for vector in vectors):
        return False  # running it gives the error
    scale, offset, mean, variance, *bias = (np.asarray(vector, float) for vector in vectors)
    gain = scale / np.sqrt(variance + norm.attributes.get("epsilon", 1e-5))
    folded = {
        "filters": scaled(filters, gain),
        "bias": (offset + (sum(bias) - mean) * gain).astype(filters.dtype),
    }
    named = {private_name(norm.outputs[0], role): value for role, value in folded.items()}
    graph.constants |= named
    convolution.inputs[1:], convolution.outputs = named, norm.outputs
    return True


def _origins(graph: Graph) -> tuple[dict[str, Call], Callable[[str, str], list[str]]]:
    """The call that makes each value, and a function for its inputs, if it is of some operator."""
    makers = {name: call for call in graph.calls for name in call.outputs}

    def operands(name: str, operator: str) -> list[str]:
        return makers[name].inputs if makers[name].operator == operator else []

    return makers, operands


def join_layer_norms(graph: Graph) -> None:
    """Files from before opset 17 spell a layer norm out, which would take six draws for two."""
    makers, operands = _origins(graph)

    def number(name: str) -> float:
        value = graph.constants[name]
        if not isinstance(value, np.ndarray) or value.ndim > 1:
            raise ValueError
        return float(value.item())

    def averaged(name: str) -> str:
        """What this is the mean of, along the last axis."""
        (source, *axes), given = operands(name, "ReduceMean"), makers[name].attributes
        is_last = number(axes[0]) == -1 if axes else given.get("axes") == [-1]
        return source if is_last and given.get("keepdims", 1) else ""

    for call in graph.calls:
        with contextlib.suppress(KeyError, ValueError):  # where the pattern does not match
            centred, deviation = operands(call.outputs[0], "Div")
            x, mean = operands(centred, "Sub")
            (shifted,) = operands(deviation, "Sqrt")
            variance, epsilon = operands(shifted, "Add")
            base, exponent = operands(averaged(variance), "Pow")
            dtype = graph.constants[epsilon].dtype
            is_float = dtype.kind == "f"
            if averaged(mean) == x and base == centred and number(exponent) == 2 and is_float:
                call.attributes = {"epsilon": number(epsilon)}
                call.operator, call.inputs = "LayerNormalization", [x, private_name(x, "one")]
                graph.constants[call.inputs[1]] = np.ones((), dtype)


def mend_phases(graph: Graph) -> None:
    """PyTorch exports atan2(y, x) in a form that gives NaN at the origin, and -pi for pi.

    Vocoders take the phases of spectra so. That works only after an FFT whose zeros are inexact.
    """
    makers, operands = _origins(graph)

    def is_spectrum(name: str) -> bool:
        while makers[name].operator in ("Gather", "Slice", "Split", "Squeeze", "Transpose"):
            name = makers[name].inputs[0]
        return makers[name].operator in ("DFT", "STFT")

    for call in [call for call in graph.calls if call.operator == "Where"]:
        with contextlib.suppress(KeyError, ValueError):  # where the pattern does not match
            is_left, turned, angle = call.inputs
            (slope,), (is_above, _, _) = operands(angle, "Atan"), operands(turned, "Where")
            (x, zero), (y, level) = operands(is_left, "Less"), operands(is_above, "Greater")
            limits = [graph.constants[name] for name in (zero, level)]
            are_zero = all(isinstance(each, np.ndarray) and not each.any() for each in limits)
            if are_zero and operands(slope, "Div") == [y, x] and is_spectrum(y):
                has_x, has_y, is_away, mended, is_up = (private_name(angle, k) for k in "xyamu")
                new = functools.partial(Call, opset=call.opset)
                place = graph.calls.index(makers[angle])
                graph.calls[place:place] = [
                    new("Cast", [x], [has_x], {"to": _BOOL}),
                    new("Cast", [y], [has_y], {"to": _BOOL}),
                    new("Or", [has_x, has_y], [is_away]),
                    new("Where", [is_away, slope, x], [mended]),
                ]
                place = graph.calls.index(makers[turned])
                graph.calls.insert(place, new("GreaterOrEqual", [y, level], [is_up]))
                makers[angle].inputs[0], makers[turned].inputs[0] = mended, is_up

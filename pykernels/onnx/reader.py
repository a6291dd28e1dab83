"""Turns a decoded file into a Graph, and refuses one that could not run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..dtypes import DType
from .functions import STANDARD_DOMAINS, Functions, Scope, standard_opset
from .graph import Call, Graph, SequenceInfo, TensorInfo, UnsupportedModelError
from .operators import OPERATORS
from .tensors import (
    ELEMENT_TYPES,
    Opener,
    describe_lacking_type,
    external_end,
    external_location,
    read_tensor,
)

NEWEST_OPSET = 29

_TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype", "output_datatype")
_ATTRIBUTE_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 5: "g", 6: "floats", 7: "ints", 8: "strings"}


def read_model(model: Any, open_external: Opener) -> Graph:
    reader = _Reader(Functions(model.functions), open_external)
    for part in (model, *model.functions):
        if (opset := standard_opset(part.opset_import)) > NEWEST_OPSET:
            reader.lacking[f"opset {opset} (the newest known is {NEWEST_OPSET})"] = 1
    graph = reader.graph(model.graph, Scope(standard_opset(model.opset_import)))
    if model.ir_version < 4:  # until then, every initializer had to be listed as an input
        graph.optional_inputs.clear()
    if reader.lacking:
        items = (what + f" ({n} times)" * (n > 1) for what, n in sorted(reader.lacking.items()))
        raise UnsupportedModelError(f"this model needs what pykernels lacks: {', '.join(items)}")
    _check_names(graph, set())
    return graph


def external_files(model: Any) -> dict[str, int]:
    """The least size of each, by its location."""
    sizes: dict[str, int] = {}
    for tensor in _all_tensors(model):
        if location := external_location(tensor):
            sizes[location] = max(sizes.get(location, 0), external_end(tensor))
    return sizes


def _all_tensors(model: Any) -> Iterator[Any]:
    yield from model.graph.initializer
    for part in (model.graph, *model.functions):
        yield from _tensors_in(part.node)
    yield from (each.t for function in model.functions for each in function.attribute_proto)


def _tensors_in(nodes: Iterable[Any]) -> Iterator[Any]:
    for node in nodes:
        for attribute in node.attribute:
            yield attribute.t
            yield from attribute.g.initializer
            yield from _tensors_in(attribute.g.node)


class _Reader:
    """It reads on past what is unsupported, so that one error can list it all."""

    def __init__(self, functions: Functions, open_external: Opener) -> None:
        self.lacking: Counter[str] = Counter()
        self._functions, self._open_external = functions, open_external

    def graph(self, graph: Any, scope: Scope) -> Graph:
        if graph.sparse_initializer:
            self.lacking["sparse tensors"] += len(graph.sparse_initializer)
        constants = {scope.value(each.name): self._tensor(each) for each in graph.initializer}
        inputs = [self._info(value, scope) for value in graph.input]
        return Graph(
            inputs=[info for info in inputs if info.name not in constants],
            outputs=[self._info(value, scope) for value in graph.output],
            constants=constants,
            calls=self._calls(graph.node, scope),
            optional_inputs=[info for info in inputs if info.name in constants],
        )

    def _calls(self, nodes: Iterable[Any], scope: Scope) -> list[Call]:
        calls = []
        for node in nodes:
            inside = self._functions.enter(node, scope)
            calls += self._calls(*inside) if inside else [self._call(node, scope)]
        return calls

    def _call(self, node: Any, scope: Scope) -> Call:
        attributes = {k: self._attribute(*given) for k, given in scope.attributes_of(node).items()}
        name = node.op_type if node.domain in STANDARD_DOMAINS else f"{node.domain}.{node.op_type}"
        inputs, outputs = (_trimmed(map(scope.value, each)) for each in (node.input, node.output))
        call = Call(name, inputs, outputs, attributes, node.name, opset=scope.opset)
        if call.operator not in OPERATORS:
            self.lacking[call.operator] += 1
        elif problem := OPERATORS[call.operator].objection_to(call):
            self.lacking[f"{call.operator} {problem}"] += 1
        else:
            for name in _TYPE_ATTRIBUTES:
                if isinstance(code := attributes.get(name), int) and code:
                    self._dtype(code)
        return call

    def _attribute(self, attribute: Any, scope: Scope) -> Any:
        field = _ATTRIBUTE_FIELDS.get(attribute.type)
        if field is None:
            self.lacking[f"the attribute {attribute.name} of type {attribute.type}"] += 1
            return None
        value = getattr(attribute, field)
        match field:
            case "t":
                return self._tensor(value)
            case "g":
                return self.graph(value, scope)
            case "s":
                return value.decode(errors="replace")
            case "strings":
                return [text.decode(errors="replace") for text in value]
        return value if field in ("f", "i") else list(value)

    def _tensor(self, tensor: Any) -> Any:
        if self._dtype(tensor.data_type) is None:
            return np.zeros(())
        return read_tensor(tensor, self._open_external)

    def _info(self, value: Any, scope: Scope) -> TensorInfo:
        is_sequence = value.type.HasField("sequence")
        kind = value.type.sequence.elem_type if is_sequence else value.type
        for field, _ in kind.ListFields():
            if field.name != "tensor_type":
                self.lacking["sequences of " * is_sequence + f"{field.name} values"] += 1
        tensor = kind.tensor_type
        shape = tuple(map(_size, tensor.shape.dim)) if tensor.HasField("shape") else None
        dtype = self._dtype(tensor.elem_type) if tensor.elem_type else None
        return (SequenceInfo if is_sequence else TensorInfo)(scope.value(value.name), dtype, shape)

    def _dtype(self, code: int) -> DType | None:
        if code not in ELEMENT_TYPES:
            self.lacking[describe_lacking_type(code)] += 1
        return ELEMENT_TYPES.get(code)


def _size(dimension: Any) -> int | str | None:
    is_fixed = dimension.HasField("dim_value") and dimension.dim_value >= 0
    return dimension.dim_value if is_fixed else dimension.dim_param or None


def _trimmed(names: Any) -> list[str]:
    kept = list(names)
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _check_names(graph: Graph, outer: set[str]) -> None:
    """Each value is made once, and before it is used."""
    local = {*graph.constants, *(value.name for value in graph.inputs)}
    for call in graph.calls:
        for name in filter(None, call.inputs):
            if name not in local and name not in outer:
                raise ValueError(f"the graph is corrupt: {call} reads {name!r} before it is made")
        for subgraph in call.subgraphs():
            _check_names(subgraph, outer | local)
        for name in filter(None, call.outputs):
            if name in local:
                raise ValueError(f"the graph is corrupt: {call} makes {name!r} a second time")
            local.add(name)
    if not graph.outputs:
        raise ValueError("the graph is corrupt: it has no outputs")
    for output in graph.outputs:
        if output.name not in local and output.name not in outer:
            raise ValueError(f"the graph is corrupt: nothing makes its output {output.name!r}")

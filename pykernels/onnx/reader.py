"""Turns a decoded file into a Graph, and refuses one that could not run."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..dtypes import DType
from .graph import Call, Graph, TensorInfo, UnsupportedModelError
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

_STANDARD_DOMAINS = ("", "ai.onnx")
_TYPE_ATTRIBUTES = ("to", "dtype", "output_dtype")
_ATTRIBUTE_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 5: "g", 6: "floats", 7: "ints", 8: "strings"}


def read_model(model: Any, open_external: Opener) -> tuple[Graph, int]:
    """The graph, and the version of the standard operators in it."""
    versions = (entry.version for entry in model.opset_import if entry.domain in _STANDARD_DOMAINS)
    reader = _Reader(next(versions, 0), open_external)
    graph = reader.graph(model.graph)
    if reader.lacking:
        items = (what + f" ({n} times)" * (n > 1) for what, n in sorted(reader.lacking.items()))
        raise UnsupportedModelError(f"this model needs what pykernels lacks: {', '.join(items)}")
    _check_names(graph, set())
    return graph, reader.opset


def external_files(model: Any) -> dict[str, int]:
    """The least size of each, by its location."""
    sizes: dict[str, int] = {}
    for tensor in _tensors_in(model.graph):
        if location := external_location(tensor):
            sizes[location] = max(sizes.get(location, 0), external_end(tensor))
    return sizes


def _tensors_in(graph: Any) -> Iterator[Any]:
    yield from graph.initializer
    for node in graph.node:
        for attribute in node.attribute:
            yield attribute.t
            if attribute.HasField("g"):
                yield from _tensors_in(attribute.g)


class _Reader:
    """It reads on past what is unsupported, so that one error can list it all."""

    def __init__(self, opset: int, open_external: Opener) -> None:
        self.opset = opset
        self.lacking: Counter[str] = Counter()
        self._open_external = open_external
        if opset > NEWEST_OPSET:
            self.lacking[f"opset {opset} (the newest known is {NEWEST_OPSET})"] += 1

    def graph(self, graph: Any) -> Graph:
        if graph.sparse_initializer:
            self.lacking["sparse tensors"] += len(graph.sparse_initializer)
        constants = {tensor.name: self._tensor(tensor) for tensor in graph.initializer}
        return Graph(
            inputs=[self._info(value) for value in graph.input if value.name not in constants],
            outputs=[self._info(value) for value in graph.output],
            constants=constants,
            calls=[self._call(node) for node in graph.node],
        )

    def _call(self, node: Any) -> Call:
        attributes = {attribute.name: self._attribute(attribute) for attribute in node.attribute}
        name = node.op_type if node.domain in _STANDARD_DOMAINS else f"{node.domain}.{node.op_type}"
        call = Call(name, _trimmed(node.input), _trimmed(node.output), attributes, node.name)
        if call.operator not in OPERATORS:
            self.lacking[call.operator] += 1
        elif problem := OPERATORS[call.operator].objection_to(call, self.opset):
            self.lacking[f"{call.operator} {problem}"] += 1
        else:
            for name in _TYPE_ATTRIBUTES:
                if isinstance(code := attributes.get(name), int) and code:
                    self._dtype(code)
        return call

    def _attribute(self, attribute: Any) -> Any:
        field = _ATTRIBUTE_FIELDS.get(attribute.type)
        if field is None:
            self.lacking[f"the attribute {attribute.name} of type {attribute.type}"] += 1
            return None
        value = getattr(attribute, field)
        match field:
            case "t":
                return self._tensor(value)
            case "g":
                return self.graph(value)
            case "s":
                return value.decode(errors="replace")
            case "strings":
                return [text.decode(errors="replace") for text in value]
        return value if field in ("f", "i") else list(value)

    def _tensor(self, tensor: Any) -> Any:
        if self._dtype(tensor.data_type) is None:
            return np.zeros(())
        return read_tensor(tensor, self._open_external)

    def _info(self, value: Any) -> TensorInfo:
        for field, _ in value.type.ListFields():
            if field.name != "tensor_type":
                self.lacking[f"{field.name} values"] += 1
        tensor = value.type.tensor_type
        shape = tuple(map(_size, tensor.shape.dim)) if tensor.HasField("shape") else None
        dtype = self._dtype(tensor.elem_type) if tensor.elem_type else None
        return TensorInfo(value.name, dtype, shape)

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

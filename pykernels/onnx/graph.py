"""A model as plain data, between the file and the plan that runs it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..dtypes import DType


class UnsupportedModelError(ValueError, NotImplementedError):
    """The file is sound, but needs operators or types that pykernels lacks. It lists them all."""


class TensorInfo(NamedTuple):
    """An input or output, as the file declares it.

    An axis whose size may vary has a name or None. The shape is None if the rank may vary too.
    """

    name: str
    dtype: DType | None
    shape: tuple[int | str | None, ...] | None

    def __repr__(self) -> str:
        sizes = ["..."] if self.shape is None else ["?" if n is None else n for n in self.shape]
        dtype = "" if self.dtype is None else self.dtype
        return f"{self.name}: {dtype}[{', '.join(map(str, sizes))}]"


class SequenceInfo(TensorInfo):
    """An input or output that is a list of such tensors."""

    __slots__ = ()

    def __repr__(self) -> str:
        return super().__repr__().replace(f"{self.name}: ", f"{self.name}: list of ", 1)


def private_name(name: str, role: str) -> str:
    return f"{name}\ud800{role}"  # UTF-8 cannot spell this, so no name in a file has it


@dataclass
class Call:
    """A node of the graph. An input or output that is left out has the name ""."""

    operator: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    opset: int = field(kw_only=True)

    def __str__(self) -> str:
        name = self.name or next(iter(self.outputs), "").partition("\ud800")[0]
        return f"the {self.operator} node {name!r}"

    def subgraphs(self) -> Iterator["Graph"]:
        return (value for value in self.attributes.values() if isinstance(value, Graph))

    def reads(self) -> list[str]:
        """Its inputs, and what its subgraphs take from the graphs around them."""
        captured = [name for graph in self.subgraphs() for name in graph.captured()]
        return [name for name in (*self.inputs, *captured) if name]


@dataclass
class Graph:
    """Each call comes after those that it depends on."""

    inputs: list[TensorInfo]
    outputs: list[TensorInfo]
    constants: dict[str, Any]
    calls: list[Call]
    optional_inputs: list[TensorInfo] = field(default_factory=list)  # each overrides a constant

    def reads(self) -> list[str]:
        """A name for each use of a value."""
        used = [name for call in self.calls for name in call.reads()]
        return used + [output.name for output in self.outputs]

    def captured(self) -> set[str]:
        made = (name for call in self.calls for name in call.outputs)
        return set(self.reads()).difference(self.constants, made, (i.name for i in self.inputs))

    def all_calls(self) -> Iterator[Call]:
        for call in self.calls:
            yield call
            for graph in call.subgraphs():
                yield from graph.all_calls()

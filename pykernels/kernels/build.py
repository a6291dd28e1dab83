"""Lowering: turns each primitive into nodes that are kernels."""

import functools
import importlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar, overload

from ..backends.info import DeviceInfo
from ..dtypes import COMPLEX128, COMPUTED_AS, FLOAT64, UINT8, WIDE, DType, HostArray, Shape
from ..glsl.group import RESHAPE, Alias, Operation, Snippet
from ..glsl.movement import Movement, MovementSpec, freeze_movement
from ..glsl.outputs import split_outputs
from ..glsl.program import Program, ProgramSpec, freeze_program
from ..graph.node import BUNDLE, Node
from ..primitives import core
from ..primitives.core import Primitive, check_size, constant, listener, primitive_of
from ..primitives.elementwise import Elementwise
from ..primitives.unary import cast
from .elementwise import SNIPPETS

_Rule = TypeVar("_Rule", bound=Callable[..., Node | list[Node]])
_Spec = TypeVar("_Spec", ProgramSpec, MovementSpec)

# The others' kernels take these dtypes in 32 bits, and their results are narrowed again.
_FAMILIES_OF_ANY_DTYPE = frozenset(
    "bits compact concat core custom faults gather pad roll stencil views".split()  # noqa: SIM905
)
_UPCASTS = {dtype: held for dtype, held in COMPUTED_AS.items() if dtype is not UINT8}

_rules: dict[Primitive, Callable[..., Node | list[Node]]] = {}


class Lowering:
    """It listens while a plan is made, and replaces each primitive whose inputs are lowered."""

    is_lowering = True

    def __init__(self, device: DeviceInfo, probe: Callable[[ProgramSpec], HostArray]) -> None:
        self.device = device
        self.probe = probe  # runs a program that has no inputs, to see what this device does
        self.nodes: list[Node] = []  # flat, since a rule may make a chain of any length
        self.kept: dict[tuple[Node, Hashable], Node] = {}

    def __call__(self, node: Node) -> Node:
        operation = node.operation
        if type(operation) is Elementwise:
            snippet = snippet_of(operation, node.inputs[-1].dtype)
            return emit(snippet, node.inputs, node.shape, node.dtype)
        if operation not in _rules:
            _load_family(operation)
        inputs = node.inputs
        if operation.family not in _FAMILIES_OF_ANY_DTYPE:
            inputs = tuple(cast(x, _UPCASTS.get(x.dtype, x.dtype)) for x in inputs)
        result = _rules[operation](*inputs, **operation.keywords(node))
        if isinstance(result, list):
            return emit(BUNDLE, tuple(result), node.shape, node.dtype)
        if node.dtype in _UPCASTS:
            result = cast(result, node.dtype)
        assert (result.size, result.dtype) == (node.size, node.dtype), operation
        return result


def snippet_of(operation: Elementwise, dtype: DType) -> Snippet:
    if operation not in SNIPPETS:
        _load_family(operation)
    snippet = SNIPPETS[operation][dtype]
    if dtype in WIDE or operation.results[dtype] in WIDE:
        from .wide import in_64_bits

        return in_64_bits(operation, dtype, snippet)
    return snippet


def _load_family(operation: Primitive) -> None:
    importlib.import_module(f"{__package__}.{operation.family}")


def lowers(operation: core.Operation) -> Callable[[_Rule], _Rule]:
    """Mark a primitive's rule, which takes the same arguments."""

    def register(rule: _Rule) -> _Rule:
        _rules[primitive_of(operation)] = rule
        return rule

    return register


def lowering() -> Lowering:
    return listener.get()  # type: ignore[return-value]


def device_info() -> DeviceInfo:
    return lowering().device


def emit(
    operation: Operation,
    inputs: tuple[Node, ...],
    shape: Shape,
    dtype: DType,
    values: tuple[Any, ...] = (),
) -> Node:
    check_size(shape)
    if 0 in shape:
        return constant(0, shape, dtype)
    lowering().nodes.append(node := Node(operation, inputs, shape, dtype, values))
    return node


def reinterpret(x: Node, *, shape: Shape, dtype: DType) -> Node:
    """The same memory, under a dtype with lanes of the same size. So `x` is stored."""
    return emit(Alias(0), (x,), shape, dtype)


@lowers(core.copy)
def _copy(x: Node) -> Node:
    return emit(RESHAPE, (x,), x.shape, x.dtype)


@lowers(core.part)
def _part(whole: Node, *, index: int, dtype: DType) -> Node:
    return whole.inputs[index]


@overload
def specialize(kind: Callable[..., Program], *arguments: Hashable) -> ProgramSpec: ...
@overload
def specialize(kind: Callable[..., Movement], *arguments: Hashable) -> MovementSpec: ...
@functools.lru_cache(maxsize=2048)
def specialize(kind: Callable[..., Program | Movement], *arguments: Hashable) -> Operation:
    """`kind(*arguments)`, made once: writing GLSL takes longer than most draws.

    So a constructor may depend on its arguments alone, and not on flags or the device.
    """
    kernel = kind(*arguments)
    return freeze_program(kernel) if isinstance(kernel, Program) else freeze_movement(kernel)


def move(
    spec: MovementSpec,
    inputs: Sequence[Node],
    uniforms: Mapping[str, Any] = {},
    dtype: DType | None = None,
) -> Node:
    """The result has the first input's dtype, unless one is given."""
    dtype = inputs[0].dtype if dtype is None else dtype
    spec = in_precision_of(spec, [dtype])
    return emit(spec, within_samplers(inputs), spec.shape, dtype, _numbers(spec, uniforms))


def launch(spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any] = {}) -> Node:
    """The result of a program with one output."""
    (result,) = launch_all(spec, inputs, uniforms)
    return result


def launch_all(
    spec: ProgramSpec, inputs: Sequence[Node], uniforms: Mapping[str, Any] = {}
) -> list[Node]:
    """The results of a program, in the order of its outputs."""
    spec = in_precision_of(spec, [x.dtype for x in inputs])
    return launch_with(spec, inputs, _numbers(spec, uniforms))


def in_precision_of(spec: _Spec, dtypes: Sequence[DType]) -> _Spec:
    """A built-in kernel is written for floats, and serves for doubles too."""
    if not any(dtype is FLOAT64 or dtype is COMPLEX128 for dtype in dtypes):
        return spec
    from ..glsl.retyping import in_doubles

    doubled: _Spec = in_doubles(spec)
    return doubled


def launch_with(spec: ProgramSpec, inputs: Sequence[Node], values: tuple[Any, ...]) -> list[Node]:
    """One draw computes all the outputs that the device allows."""
    inputs = within_samplers(inputs)
    results: list[Node] = []
    most = max(device_info().max_render_targets, 2)
    for part in split_outputs(spec, most) if len(spec.outputs) > 1 else [spec]:
        dtypes = [dtype for _, dtype in part.outputs]
        node = emit(part, inputs, part.shape, dtypes[0], values)
        aliases = (emit(Alias(k), (node,), part.shape, dtype) for k, dtype in enumerate(dtypes))
        results += aliases if len(dtypes) > 1 else [node]
    return results


def within_samplers(inputs: Sequence[Node]) -> tuple[Node, ...]:
    """The same values. If there are more than a shader can read, each dtype's share a buffer."""
    if len(inputs) <= device_info().max_samplers:
        return tuple(inputs)
    from .oversized import joined  # it is made of kernels, which need this module

    return joined(inputs)


def _numbers(spec: MovementSpec | ProgramSpec, uniforms: Mapping[str, Any]) -> tuple[Any, ...]:
    given = (uniforms[name] for name, _ in spec.uniforms)
    return tuple(n for value in given for n in (value if type(value) is tuple else (value,)))

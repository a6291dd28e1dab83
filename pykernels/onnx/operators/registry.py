"""An operator is a function whose parameters are ONNX's inputs, in order, and its attributes.

An attribute that later opsets made an input is one parameter, so one function serves them all.
The signature also tells how to call it:

- An input annotated `Host` arrives as Python numbers or lists, read back if need be.
- An attribute annotated with a `Literal` is checked at load.
- An attribute annotated `Seed` arrives as a generator, which its node keeps from run to run.
- The keywords `opset` and `outputs` receive the opset and the number of results wanted.
- The keyword `xp` receives `numpy` when the call folds on the host, and otherwise `pykernels`.
- The keyword `input_dtype` receives the first input's dtype, which a `Host` value has lost.

Under `pk.jit`, a `Host` number may be a stand-in for a free size. An operator that `keeps_sizes`
can also fold on arrays of those.

The default float follows the inputs, so `pk.zeros` and `astype(float)` have their precision.
"""

import contextlib
import enum
import functools
import inspect
import math
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, NoReturn, TypeAlias, TypeVar

import numpy as np

import pykernels as pk

from ...defaults import default_float
from ...dtypes import FLOAT32, FLOAT64, INT64
from ...symbols.sizes import varies
from ..graph import Call, Graph, TensorInfo
from .free_sizes import as_value, has_free_sizes

Value: TypeAlias = Any  # an Array; or, in an operator that folds, a NumPy array
Host: TypeAlias = Annotated[Any, "host"]
Seed: TypeAlias = Annotated[Any, "seed"]
WeightOrder: TypeAlias = Callable[[int, Mapping[str, Any]], tuple[int, ...]]
_Function = TypeVar("_Function", bound=Callable[..., Any])

SMALL = 256  # elements; shape arithmetic never has more
_SUPPLIED = ("opset", "outputs", "xp", "input_dtype")


class Body(NamedTuple):
    """A subgraph."""

    run: Callable[..., list[Value]]
    outputs: Sequence[TensorInfo]


class Tensors:
    """A sequence, which is one value. Nothing changes it."""

    def __init__(self, tensors: Sequence[Value]) -> None:
        self.tensors = tensors

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a sequence stands where a tensor is needed, and has no {name}")


class Folding(enum.Enum):
    """When an operator whose inputs are all on the host runs there."""

    NEVER = enum.auto()
    SMALL = enum.auto()
    ALWAYS = enum.auto()  # it only rearranges or converts, so its result is no larger
    ANYWHERE = enum.auto()  # it takes each input where it lies, and needs none moved


class Operator:
    def __init__(
        self,
        function: Callable[..., Any],
        folds: Folding,
        since: int,
        varies: bool,
        weight_order: WeightOrder | None,
        weight_place: int,
        keeps_sizes: bool,
    ) -> None:
        self.folds, self.varies = folds, varies
        self.weight_order, self.weight_place = weight_order, weight_place
        self._function, self.since, self._keeps_sizes = function, since, keeps_sizes

    # A model uses few of the operators, so these wait for the first use.
    @functools.cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self._function)

    @functools.cached_property
    def supplied(self) -> list[str]:
        return [name for name in _SUPPLIED if name in self.signature.parameters]

    @functools.cached_property
    def host_positions(self) -> set[int]:
        return {i for i, p in enumerate(self.signature.parameters.values()) if p.annotation is Host}

    def objection_to(self, call: Call) -> str | None:
        """What about a call this operator cannot serve, in words that follow its name."""
        if call.opset < self.since:
            return f"of opset {call.opset}"
        parameters = self.signature.parameters
        for name, value in call.attributes.items():
            if name not in parameters or name in _SUPPLIED:
                return f"with the attribute {name}"
            if not _suits(parameters[name], value):
                return f"with {name}={value!r}" if np.isscalar(value) else f"with such a {name}"
        try:
            given = self.signature.bind(
                *call.inputs, **call.attributes, **dict.fromkeys(self.supplied)
            ).arguments
        except TypeError as error:
            return f"with {len(call.inputs)} inputs ({error})"
        for name, value in list(given.items())[: len(call.inputs)]:
            if isinstance(value, str) and not value and parameters[name].default is inspect._empty:
                return f"without its input {name}"
        return None

    def prepared(self, attributes: Mapping[str, Any]) -> dict[str, Any]:
        """The attributes as a node keeps them."""
        return {
            name: pk.random.default_rng(int(np.float32(value).view(np.uint32)))
            if self.signature.parameters[name].annotation is Seed
            else value
            for name, value in attributes.items()
        }

    def __call__(
        self, inputs: Sequence[Value], attributes: Mapping[str, Any], outputs: int, opset: int
    ) -> Sequence[Value]:
        data = [x for i, x in enumerate(inputs) if x is not None and i not in self.host_positions]
        data = [x for x in data if not isinstance(x, Tensors)]
        stays = self.folds is Folding.ANYWHERE or self._folds_on_host(data)
        if free := {k for k, x in enumerate(inputs) if has_free_sizes(x)}:
            stays = stays and self._keeps_sizes and free.isdisjoint(self.host_positions)
        arguments = list(inputs)
        for position, value in enumerate(inputs):
            if value is not None and position in self.host_positions:
                arguments[position] = value.tolist()
            elif value is not None and not stays:
                arguments[position] = on_gpu(value)
        supplies = {"opset": opset, "outputs": outputs, "xp": np if stays else pk}
        if "input_dtype" in self.supplied:
            supplies["input_dtype"] = INT64 if 0 in free else inputs[0].dtype
        with _default_float_for(data):
            results = self._function(
                *arguments, **attributes, **{name: supplies[name] for name in self.supplied}
            )
        results = results if isinstance(results, tuple | list) else [results]
        if len(results) < outputs:
            raise ValueError(f"{outputs} results are asked for, but there are {len(results)}")
        return [x if isinstance(x, Tensors) else as_value(x) for x in results[:outputs]]

    def _folds_on_host(self, data: list[Value]) -> bool:
        if self.folds is Folding.NEVER or any(isinstance(x, pk.Array) for x in data):
            return False
        return self.folds is Folding.ALWAYS or all(x.size <= SMALL for x in data)


def _default_float_for(data: list[Value]) -> contextlib.AbstractContextManager[None]:
    """float64 for doubles, and for work on integers whose digits float32 would lose."""
    is_long = bool(data) and data[0].dtype.kind in "iuO" and data[0].dtype.itemsize >= 4
    wanted = FLOAT64 if is_long or any(x.dtype == FLOAT64 for x in data) else FLOAT32
    if wanted is default_float():
        return contextlib.nullcontext()
    return pk.flags.override(DEFAULT_FLOAT=wanted)


OPERATORS: dict[str, Operator] = {}


def operator(
    *names: str,
    folds: Folding = Folding.NEVER,
    since: int = 1,
    varies: bool = False,
    weight_order: WeightOrder | None = None,
    weight_place: int = 1,
    keeps_sizes: bool = False,
) -> Callable[[_Function], _Function]:
    """Register a function under ONNX's name, which outside the standard domain is "domain.Name".

    Args:
        since: The first opset in which the same parameters have this meaning.
        varies: Constant inputs do not settle its result, so it is not folded at load.
        weight_order: Gives the order of axes in which the kernel reads its weights.
        weight_place: Which input those are.
    """

    def register(function: _Function) -> _Function:
        for name in names:
            OPERATORS[name] = Operator(
                function, folds, since, varies, weight_order, weight_place, keeps_sizes
            )
        return function

    return register


def on_gpu(value: Value) -> pk.Array:
    if has_free_sizes(value):
        return pk.asarray(value.tolist(), pk.int64)
    if isinstance(value, pk.Array) or value.size != 1:
        return pk.asarray(value)
    return pk.full(value.shape, value.item(), value.dtype)  # it needs no texture


def is_small(shape: Sequence[int]) -> bool:
    """Whether a value of this shape is kept on the host."""
    return not varies(*shape) and math.prod(shape) <= SMALL


def one(value: Host) -> Any:
    """A number that a file may give as a scalar or as a list of one."""
    while type(value) is list and len(value) == 1:
        (value,) = value
    return value if varies(value) else np.asarray(value).item()


def _suits(parameter: inspect.Parameter, value: Any) -> bool:
    kind = parameter.annotation
    if typing.get_origin(kind) is Literal:
        return isinstance(value, int | float | str) and value in typing.get_args(kind)
    if kind is Seed:
        return isinstance(value, float)
    if kind in (int, float, str):
        return isinstance(value, kind)
    return isinstance(value, Graph) == (kind is Body)

"""A loaded model, which checks its inputs and replays its draws."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dtypes import FLOAT16, INT32, INT64, DType, HostArray, Shape, canonical
from ..errors import ContextLostError, TracedValueError
from ..ops.array import Array, ArrayLike
from ..ops.conversion import asarray
from ..ops.facts import is_tracing
from ..ops.faults import fitted
from ..symbols.sizes import varies
from ..transforms.jit import jit
from .graph import SequenceInfo, TensorInfo
from .operators.free_sizes import integers
from .operators.registry import Tensors, on_gpu
from .plan import Plan
from .tensors import held_dtype

_LARGEST_SETTING = 64  # elements


@dataclass(frozen=True)
class _Setting:
    """An input that decides sizes. `pk.jit` takes its elements as Python's numbers."""

    dtype: DType
    shape: Shape
    items: tuple[Any, ...]

    def value(self) -> HostArray:
        if varies(*self.items):
            return integers(self.items, self.shape)
        return np.array(self.items, self.dtype).astype(held_dtype(self.dtype)).reshape(self.shape)


class _Runner:
    """Runs a plan under `pk.jit`, until that proves impossible."""

    def __init__(self, plan: Plan) -> None:
        def run(replaced: tuple[str, ...], *given: Any) -> list[Any]:
            values = list(
                map(_entering, [*plan.inputs, *(replaceable[k] for k in replaced)], given)
            )
            inputs, replacements = values[: len(plan.inputs)], values[len(plan.inputs) :]
            with np.errstate(all="ignore"):
                results = plan.run_with(dict(zip(replaced, replacements, strict=True)), inputs)
                return list(map(_leaving, plan.outputs, results))

        replaceable = {info.name: info for info in plan.optional_inputs}
        replaceable |= {k: TensorInfo(k, x.dtype, x.shape) for k, x in plan.weights.items()}
        self.replaceable, self.plain = replaceable, run
        self.fast: Callable[..., list[Any]] = jit(run)

    def __call__(self, inputs: list[Any], replacements: Mapping[str, Any]) -> list[Any]:
        arguments = (tuple(replacements), *inputs, *replacements.values())
        try:
            return self.fast(*arguments)
        except TracedValueError:
            if is_tracing() or self.fast is self.plain:
                raise
        results = self.plain(*arguments)
        self.fast = self.plain
        return results


class Model:
    """An ONNX model whose weights are on the GPU. Make one with `pk.onnx.load`.

    Attributes:
        inputs: A `TensorInfo` for each input that a call must give, in the file's order.
        optional_inputs: The same for those that the file has a value for. They go by name.
        outputs: The same for each output.
    """

    _is_opaque_to_jit = True

    def __init__(self, plan: Plan) -> None:
        self.inputs: tuple[TensorInfo, ...] = tuple(plan.inputs)
        self.optional_inputs: tuple[TensorInfo, ...] = tuple(plan.optional_inputs)
        self.outputs: tuple[TensorInfo, ...] = tuple(plan.outputs)
        self._host_names, self._weights = plan.host_names, plan.weights
        self._replacements: dict[str, Any] = {}
        self._run = _Runner(plan)

    def __call__(self, /, *ordered: ArrayLike, **named: ArrayLike) -> dict[str, Array]:
        """Run the model, and return its outputs by name. Inputs go by position or by name.

        The first calls are traced, and later ones replay their draws, even with new sizes. A model
        in which sizes or branches depend on computed data reads back, and is not replayed. An
        input or output that is a sequence is a list.
        """
        chosen = (info for info in self.optional_inputs if info.name in named)
        overrides = {info.name: self._prepared(info, named.pop(info.name)) for info in chosen}
        inputs = list(map(self._prepared, self.inputs, self._in_order(ordered, named)))
        try:
            results = self._run(inputs, self._replacements | overrides)
        except (ValueError, IndexError) as error:
            shapes = (
                [x.shape for x in each] if isinstance(each, list) else each.shape for each in inputs
            )
            given = (f"{shape} for {info}" for shape, info in zip(shapes, self.inputs, strict=True))
            error.add_note(f"the model was given {'; '.join(given) or 'no inputs'}")
            raise
        except ContextLostError as error:
            error.add_note("a model that was loaded before the loss must be loaded again")
            raise
        return {info.name: result for info, result in zip(self.outputs, results, strict=True)}

    def __repr__(self) -> str:
        return f"Model(inputs={list(self.inputs)}, outputs={list(self.outputs)})"

    @property
    def weights(self) -> dict[str, Array]:
        """Copies of what training may change, with the file's names and shapes."""
        self._check_trainable()
        return {k: asarray(x, copy=True) for k, x in (self._weights | self._replacements).items()}

    def with_weights(self, weights: Mapping[str, ArrayLike], /) -> "Model":
        """The same model with some or all of its `weights` replaced, which `pk.grad` can follow.

        It shares the other weights, and the traces, with this one.
        """
        self._check_trainable()
        model = copy.copy(self)
        model._replacements = dict(self._replacements)
        for name, given in weights.items():
            if name not in self._weights:
                raise KeyError(f"{name!r} is not among the model's {len(self._weights)} weights")
            value = self._prepared(self._run.replaceable[name], given)
            model._replacements[name] = value.copy()
        return model

    def _check_trainable(self) -> None:
        if not self._weights:
            raise ValueError(
                "the model has no weights to train: those are its float initializers, and they "
                "are folded into others unless it is loaded with trainable=True"
            )

    def _in_order(self, ordered: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        names = [info.name for info in self.inputs[len(ordered) :]]
        if len(ordered) > len(self.inputs):
            problem = f"it was given {len(ordered)} by position"
        elif extra := [name for name in named if name not in names]:
            is_known = any(info.name == extra[0] for info in self.inputs)
            problem = f"{extra[0]!r} {'was given twice' if is_known else 'is not one of them'}"
        elif missing := [name for name in names if name not in named]:
            problem = f"it was not given {', '.join(map(repr, missing))}"
        else:
            return [*ordered, *(named[name] for name in names)]
        raise TypeError(f"the model's inputs are {list(self.inputs)}, but {problem}")

    def _prepared(self, info: TensorInfo, given: Any) -> Any:
        if not isinstance(info, SequenceInfo):
            return self._prepared_tensor(info, given)
        if not isinstance(given, list | tuple):
            raise TypeError(f"the model expects {info}, but was given {type(given).__name__}")
        return [self._prepared_tensor(info, each) for each in given]

    def _prepared_tensor(self, info: TensorInfo, given: Any) -> Array | _Setting:
        value = given if isinstance(given, Array) else np.asarray(given)
        _check_shape(info, value.shape)
        dtype = value.dtype if info.dtype is None else info.dtype
        _check_dtype(info, dtype, value, is_typed=hasattr(given, "dtype"))
        if info.name in self._host_names and value.size <= _LARGEST_SETTING:
            data = np.asarray(value)
            _check_fits(info, dtype, data)
            return _Setting(dtype, data.shape, tuple(data.astype(dtype).ravel().tolist()))
        if isinstance(value, Array):
            return value
        _check_fits(info, dtype, value)
        return asarray(value, canonical(dtype))


def _entering(info: TensorInfo, x: Any) -> Any:
    """An Array is converted here, in the trace, so that the first draw can do it."""
    if isinstance(x, list):
        return Tensors([_entering(info, each) for each in x])
    if isinstance(x, _Setting):
        return x.value()
    if info.dtype is not None and x.dtype != info.dtype:
        x = fitted(
            x, info.dtype, f"the model expects {info}, which cannot hold all that it was given"
        )
    return x.astype(held_dtype(x.dtype), copy=False)


def _leaving(info: TensorInfo, result: Any) -> Any:
    if isinstance(result, Tensors):
        return [_leaving(info, each) for each in result.tensors]
    result = on_gpu(result)
    is_held_wider = info.dtype is FLOAT16 or (info.dtype is INT32 and result.dtype is INT64)
    return asarray(result, info.dtype if is_held_wider else None, copy=True)


def _check_shape(info: TensorInfo, shape: Shape) -> None:
    if info.shape is not None and (
        len(shape) != len(info.shape)
        or any(isinstance(n, int) and n != m for n, m in zip(info.shape, shape, strict=True))
    ):
        raise ValueError(f"the model expects {info}, but was given the shape {shape}")


def _check_dtype(info: TensorInfo, dtype: DType, value: Any, is_typed: bool) -> None:
    """Any float serves for a float, and any integer that fits for an integer."""
    kinds = {"f": "f" if is_typed else "fi", "i": "iu", "u": "iu"}.get(dtype.kind, dtype.kind)
    if value.dtype.kind not in kinds and (is_typed or value.size):
        raise TypeError(f"the model expects {info}, but was given {value.dtype}")


def _check_fits(info: TensorInfo, dtype: DType, value: HostArray) -> None:
    if dtype.kind in "iu" and value.size:
        limits = np.iinfo(dtype)
        for extreme in (int(value.min()), int(value.max())):
            if not limits.min <= extreme <= limits.max:
                raise OverflowError(f"the model expects {info}, which cannot hold {extreme}")

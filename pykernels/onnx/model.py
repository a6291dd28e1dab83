"""A loaded model, which checks its inputs and replays its draws."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dtypes import FLOAT16, DType, HostArray, Shape, canonical
from ..errors import ContextLostError, TracedValueError
from ..ops.array import Array, ArrayLike
from ..ops.conversion import asarray
from ..ops.facts import is_tracing
from ..ops.faults import fitted
from ..transforms.jit import jit
from .graph import TensorInfo
from .plan import Plan
from .tensors import held_dtype

_LARGEST_SETTING = 64  # elements


@dataclass(frozen=True)
class _Setting:
    """An input that decides sizes. `pk.jit` hashes it, and so traces once for each value."""

    dtype: DType
    shape: Shape
    data: bytes

    def value(self) -> HostArray:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


class Model:
    """An ONNX model whose weights are on the GPU. Make one with `pk.onnx.load`.

    Attributes:
        inputs: A `TensorInfo` for each input, in the file's order.
        outputs: The same for each output.
    """

    _is_opaque_to_jit = True

    def __init__(self, plan: Plan) -> None:
        def run(*inputs: Any) -> list[Array]:
            values = list(map(_entering, plan.inputs, inputs))
            with np.errstate(all="ignore"):
                return list(map(_leaving, plan.outputs, plan.run({}, *values)))

        self.inputs: tuple[TensorInfo, ...] = tuple(plan.inputs)
        self.outputs: tuple[TensorInfo, ...] = tuple(plan.outputs)
        self._host_names = plan.host_names
        self._run = run
        self._run_fast: Callable[..., list[Array]] = jit(run)

    def __call__(self, /, *ordered: ArrayLike, **named: ArrayLike) -> dict[str, Array]:
        """Run the model, and return its outputs by name. Inputs go by position or by name.

        The first call with each set of shapes is traced, and later ones replay its draws. A model
        in which sizes or branches depend on computed data reads back, and is not replayed.
        """
        inputs = list(map(self._prepared, self.inputs, self._in_order(ordered, named)))
        try:
            results = self._run_either_way(inputs)
        except (ValueError, IndexError) as error:
            given = (f"{x.shape} for {info}" for x, info in zip(inputs, self.inputs, strict=True))
            error.add_note(f"the model was given {'; '.join(given) or 'no inputs'}")
            raise
        except ContextLostError as error:
            error.add_note("a model that was loaded before the loss must be loaded again")
            raise
        return {info.name: result for info, result in zip(self.outputs, results, strict=True)}

    def __repr__(self) -> str:
        return f"Model(inputs={list(self.inputs)}, outputs={list(self.outputs)})"

    def _run_either_way(self, inputs: list[Any]) -> list[Array]:
        try:
            return self._run_fast(*inputs)
        except TracedValueError:
            if is_tracing() or self._run_fast is self._run:
                raise
        results = self._run(*inputs)
        self._run_fast = self._run
        return results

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

    def _prepared(self, info: TensorInfo, given: Any) -> Array | _Setting:
        value = given if isinstance(given, Array) else np.asarray(given)
        _check_shape(info, value.shape)
        dtype = value.dtype if info.dtype is None else info.dtype
        _check_dtype(info, dtype, value, is_typed=hasattr(given, "dtype"))
        if info.name in self._host_names and value.size <= _LARGEST_SETTING:
            data = np.asarray(value)
            _check_fits(info, dtype, data)
            return _Setting(dtype, data.shape, data.astype(dtype).tobytes())
        if isinstance(value, Array):
            return value
        _check_fits(info, dtype, value)
        return asarray(value, canonical(dtype))


def _entering(info: TensorInfo, x: Array | _Setting) -> Array | HostArray:
    """An Array is converted here, in the trace, so that the first draw can do it."""
    if isinstance(x, _Setting):
        return x.value().astype(held_dtype(x.dtype))
    if info.dtype is not None and x.dtype != info.dtype:
        x = fitted(
            x, info.dtype, f"the model expects {info}, which cannot hold all that it was given"
        )
    return x.astype(held_dtype(x.dtype), copy=False)


def _leaving(info: TensorInfo, result: Array | HostArray) -> Array:
    return asarray(result, FLOAT16 if info.dtype is FLOAT16 else None, copy=True)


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

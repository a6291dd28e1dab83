"""`pk.reduction_kernel`: a user's way to combine two elements, run as `pk.sum` is."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .. import dtypes
from ..defaults import default_float, requested
from ..dtypes import FLOAT32, FLOAT64, INT32, INT64, INTEGER_RANGES, UINT32, WIDE, DType
from ..errors import KernelError
from ..glsl.source import function as glsl_function
from ..glsl.source import lines
from ..glsl.types import SCALAR_TYPE
from ..graph.node import Node
from ..kernels.reduction.reducers import Combiner
from ..ops.array import Array, ArrayLike
from ..ops.checks import AxisLike
from ..ops.conversion import as_arrays
from ..ops.reduction.arguments import reduced_axes
from ..primitives.reduction import Reducer, reduce, reduced_shape
from ..primitives.small_integers import narrowed
from ..primitives.unary import cast
from ..primitives.views import reshape, transpose
from .arguments import DEFAULT_MAX_ITERATIONS, Parameters
from .checking import reporting
from .launching import read_as
from .program import capped_run
from .snippets import as_body, check_compiles, computed_as
from .translator.number_types import dtype_of, element_type
from .translator.translation import Translation, Translations, translate
from .translator.unit import Options
from .translator.values import Number, common_type, convert, literal

_NAME = "reduction_kernel"
_OPTIONS = Options(DEFAULT_MAX_ITERATIONS, bakes_floats=True)
_FLOAT_BITS = {
    FLOAT32: ("floatBitsToInt", "intBitsToFloat"),
    FLOAT64: ("doubleBitsToInt64", "int64BitsToDouble"),
}


class _Reducers(NamedTuple):
    """If `combine` has checks, a second reduction goes the same way and gives their codes."""

    values: Reducer
    dtype: DType  # of the result, which may be computed in another
    codes: Reducer | None = None
    translation: Translation | None = None


class _Recipe(NamedTuple):
    combine: object
    before: Callable[..., ArrayLike] | None
    after: Callable[[Array], Any] | None
    reducer_for: Callable[[Node], _Reducers]
    declared: DType


def reduction_kernel(
    combine: Callable[[Any, Any], Any] | str,
    identity: float,
    *,
    before: Callable[..., ArrayLike] | None = None,
    after: Callable[[Array], Any] | None = None,
    dtype: npt.DTypeLike | None = None,
) -> Callable[..., Any]:
    """Make a function `f(*arrays, axis=None, keepdims=False)` that reduces as `pk.sum` does.

    Args:
        combine: A Python function of two numbers, or GLSL of `a` and `b`. Elements are combined
            in any order and grouping, so it must be associative and commutative.
        identity: The number that `combine` leaves any other unchanged with.
        before: A function of the arrays that gives the elements to combine. Element-wise work
            here is fused into the first pass. Without it, the kernel takes one array.
        after: A function of the reduced array, fused into the last pass.
        dtype: The dtype in which GLSL combines; the default is float32. Python's is inferred.
    """
    start = identity.item() if isinstance(identity, np.generic) else identity
    if not isinstance(start, int | float):
        raise TypeError(f"{_NAME}: the identity must be a real number, not {identity!r}")
    for option in (before, after):
        if option is not None and not callable(option):
            raise TypeError(f"{_NAME}: before and after are functions of arrays, not {option!r}")
    declared = FLOAT32 if dtype is None else requested(dtype)
    if isinstance(combine, str):
        reducer_for = _from_glsl(as_body(combine), start, declared)
    elif dtype is None:
        reducer_for = _from_python(combine, start)
    else:
        raise TypeError(f"{_NAME} infers a Python function's dtype; convert in before= instead")

    return functools.partial(_run, _Recipe(combine, before, after, reducer_for, declared))


def _run(
    recipe: _Recipe, /, *arrays: ArrayLike, axis: AxisLike = None, keepdims: bool = False
) -> Any:
    _, before, after, reducer_for, declared = recipe
    if before is None and len(arrays) != 1:
        raise TypeError(f"without before=, this kernel takes one array, not {len(arrays)}")
    x = read_as(arrays[0] if before is None else before(*as_arrays(*arrays)), declared)
    if x.dtype.kind == "c":
        raise TypeError(f"{_NAME} combines real numbers, not {x.dtype}")
    reducer, dtype, faults, translation = reducer_for(x)
    assert isinstance(reducer.kernel, Combiner)
    node = cast(cast(x, dtype), reducer.kernel.dtype)
    axes = reduced_axes(_NAME, axis, node)
    if faults and translation:
        shape, kept = reduced_shape(node.shape, axes, keepdims), node.ndim - len(axes)
        # A state of two numbers needs adjacent axes.
        node = transpose(node, (*(k for k in range(node.ndim) if k not in axes), *axes))
        last = tuple(range(kept, node.ndim))
        values, codes = (reduce(node, reducer=each, axes=last) for each in (reducer, faults))
        (node,) = reporting(translation, [reshape(values, shape=shape)], cast(codes, UINT32))
    else:
        node = reduce(node, reducer=reducer, axes=axes, keepdims=keepdims)
    result = Array(cast(node, dtype))
    return result if after is None else after(result)


def _identity_code(identity: float, dtype: DType) -> str:
    if dtype.kind != "f" and identity % 1 != 0:
        raise ValueError(f"{_NAME}: the identity {identity} is not a value of {dtype}")
    if dtype in INTEGER_RANGES:
        dtypes.check_fits(identity := int(identity), dtype)
    return convert(literal(identity), SCALAR_TYPE[dtype]).code


def _from_glsl(body: str, identity: float, dtype: DType) -> Callable[[Node], _Reducers]:
    combiner = Combiner(_NAME, computed_as(dtype), body, _identity_code(identity, dtype))
    reducer = Reducer(_NAME, kernel=combiner)

    def reducer_for(given: Node) -> _Reducers:
        check_compiles(_NAME, body, dtype, ("a", dtype), ("b", dtype))
        return _Reducers(reducer, dtype)

    return reducer_for


def _from_python(
    combine: Callable[[Any, Any], Any], identity: float
) -> Callable[[Node], _Reducers]:
    def builtin(a: Any, b: Any) -> Any:
        return combine(a, b)

    is_users = isinstance(combine, FunctionType) and "pykernels." not in str(combine.__module__)
    function = combine if is_users else builtin
    assert isinstance(function, FunctionType)
    if len(names := Parameters(function).names) != 2:
        raise TypeError(f"{_NAME}: combine takes two numbers, not the parameters {names}")
    translations = Translations()

    def settle(type: str) -> Translation:
        """Widen the type of a partial result until it can hold what `combine` returns."""
        arguments = dict(zip(names, (Number(type, "a"), Number(type, "b")), strict=True))
        options = _OPTIONS._replace(has_doubles=type == "double")
        translation = translate(function, lambda unit: arguments, options).for_spans({})
        if translation.returns_tuple:
            raise TypeError(f"{_NAME}: combine must return one number, not a tuple")
        result = translation.results[0]
        if (wider := common_type(type, result.type)) != type:
            return settle(wider)
        return dataclasses.replace(translation, results=(convert(result, type),))

    def reducer_for(given: Node) -> _Reducers:
        type, start = element_type(given.dtype), literal(identity).type
        if start == "float" and given.dtype.kind != "f":
            start = SCALAR_TYPE[default_float()]
        translation = translations.get((common_type(type, start),), settle)
        dtype = dtype_of(translation.results[0].type)
        if dtype is INT64 and start in ("bool", "int") and narrowed(given).dtype is INT32:
            with contextlib.suppress(KernelError):
                if translation.is_served_by(narrow := translations.get(("int",), settle)):
                    translation = narrow
        return _reducer(translation, identity, dtype)

    return reducer_for


@functools.lru_cache(maxsize=256)
def _reducer(translation: Translation, identity: float, promised: DType) -> _Reducers:
    (result,) = translation.results
    definitions = "\n\n".join(translation.definitions.values())
    dtype, run = dtype_of(result.type), capped_run(translation)
    start = _identity_code(identity, dtype)
    plain = Combiner(
        _NAME, dtype, lines(run, f"return {result.code};"), start, definitions=definitions
    )
    if not translation.reports:
        return _Reducers(Reducer(_NAME, kernel=plain), promised)

    # The state holds a value's bits and its fault, so one that no result uses raises nothing.
    type = SCALAR_TYPE[dtype]
    held, state = (INT64, "i64vec2") if dtype in WIDE else (INT32, "ivec2")
    to_bits, from_bits = _FLOAT_BITS.get(dtype, (SCALAR_TYPE[held], type))
    step = glsl_function(
        f"{state} pk_combineChecked({type} a, {type} b, {SCALAR_TYPE[held]} fault)",
        "pk_fault = uint(fault);",
        run,
        f"return {state}({to_bits}({result.code}), int(pk_fault));",
    )
    values = dataclasses.replace(
        plain,
        combine=f"pk_combineChecked({from_bits}(a.x), {from_bits}(b.x), max(a.y, b.y))",
        identity=f"State({to_bits}({start}), 0)",
        pair=held,
        lift=f"State({to_bits}(x), 0)",
        finish=f"{from_bits}(a.x)",
        definitions=f"{definitions}\n\n{step}",
    )
    codes = dataclasses.replace(values, finish="int(a.y)", result=INT32)
    return _Reducers(
        Reducer(_NAME, kernel=values), promised, Reducer(_NAME, INT32, kernel=codes), translation
    )

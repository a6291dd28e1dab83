"""`pk.elementwise_kernel`: a function of scalars that broadcasts and fuses as `pk.add` does."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType
from typing import Any

import numpy.typing as npt

from .. import dtypes
from ..compiler.lexer import rename
from ..defaults import requested
from ..dtypes import FLOAT32, DType, Shape
from ..glsl.dialect import guess_steps
from ..glsl.group import Snippet
from ..glsl.program import Program
from ..glsl.source import function as glsl_function
from ..glsl.source import lines
from ..glsl.types import SCALAR_TYPE
from ..graph.node import Node
from ..kernels.build import specialize
from ..ops.array import Array, ArrayLike
from ..ops.conversion import to_node
from ..primitives.custom import map_elements
from ..primitives.strides import broadcast_shapes
from ..primitives.tape import tracking
from ..primitives.unary import cast
from ..primitives.views import broadcast
from ..schedule.floats import TracedFloat
from .arguments import DEFAULT_MAX_ITERATIONS, Parameters, checked_cap, is_array, parts, type_of
from .checking import as_promised, code_dtype, for_call, reporting
from .launching import launch_program
from .program import checked_run
from .snippets import as_body, check_compiles, computed_as, typed_parameters
from .translator.number_types import WEAK, complex_type, dtype_of, element_type, in_glsl
from .translator.translation import Translation, Translations, translate
from .translator.unit import Options
from .translator.values import Number
from .vectors import Vector

_PACK_FLAG = "WEBGL_PACK_UNARY_OPERATIONS"


def elementwise_kernel(
    function: Callable[..., Any] | str,
    parameters: str | Mapping[str, npt.DTypeLike] | None = None,
    /,
    *,
    dtype: npt.DTypeLike | None = None,
    max_iterations: int | None = None,
    fast_math: bool = False,
) -> Callable[..., Any]:
    """Make a function of arrays from one of scalars. It broadcasts, and fuses with other work.

    Args:
        function: A Python function in the kernel language, which may return a tuple. Or GLSL: an
            expression, or statements that return.
        parameters: For GLSL, the names of its floats, as in "a b", or a dtype for each name.
            Arguments are converted to those.
        dtype: For GLSL, the result's dtype. The default is float32.
        max_iterations: For Python, as in `pk.kernel`.
        fast_math: For Python, as in `pk.kernel`.
    """
    if not isinstance(function, str):
        if parameters is not None or dtype is not None:
            raise TypeError("elementwise_kernel infers a Python function's parameters and dtype")
        cap = DEFAULT_MAX_ITERATIONS if max_iterations is None else checked_cap(max_iterations)
        return _FromPython(function, Options(cap, fast_math))
    if not parameters:
        raise TypeError('elementwise_kernel needs the names of the GLSL\'s inputs, as in "a b"')
    if max_iterations is not None or fast_math:
        raise TypeError("elementwise_kernel: max_iterations and fast_math apply only to Python")
    result = FLOAT32 if dtype is None else requested(dtype)
    return _from_glsl(as_body(function), typed_parameters(parameters), result)


def _apply(
    snippets: Sequence[tuple[Snippet, DType]],
    nodes: Sequence[Node],
    *,
    has_loops: bool,
    codes: tuple[Snippet, DType] | None = None,
) -> list[Node]:
    """A node for each snippet, and a last one for `codes`, which gives the faults of them all."""
    shape = broadcast_shapes(snippets[0][0].name, *(node.shape for node in nodes))
    inputs = tuple(broadcast(node, shape=shape) for node in nodes)
    if not has_loops:
        wanted = [*snippets, codes] if codes else snippets
        return [map_elements(*inputs, kernel=snippet, dtype=dtype) for snippet, dtype in wanted]
    given, results = tuple(node.dtype for node in inputs), []
    for k, (snippet, dtype) in enumerate(snippets, 1):  # the last writes the codes too
        code_type = codes[1] if codes and k == len(snippets) else None
        spec = specialize(_Looping, snippet, given, shape, dtype, code_type)
        results += launch_program(spec._replace(name=snippet.name), inputs, {})
    return results


class _Looping(Program):
    """Unlike a snippet, a program skips a texture's padding, on which a loop may never end."""

    reads_per_element = 1

    def __init__(
        self,
        snippet: Snippet,
        given: tuple[DType, ...],
        shape: Shape,
        result: DType,
        codes: DType | None,
    ) -> None:
        self.input_dtypes = {f"Operand{k}": dtype for k, dtype in enumerate(given)}
        self.variable_names = tuple(self.input_dtypes)
        self.output_shape = shape
        self.output_dtype = (
            {"Result": result} if codes is None else {"Result": result, "Fault": codes}
        )
        self.steps_per_element = snippet.cost
        pairs = zip(given, snippet.parameters, strict=True)
        declared = ", ".join(f"{SCALAR_TYPE[dtype]} {parameter}" for dtype, parameter in pairs)
        operands = ", ".join(f"get{name}AtOutCoords()" for name in self.variable_names)
        body = rename(snippet.code, {"T": SCALAR_TYPE[result]})
        sections = [
            *(definition for _, definition in snippet.definitions),
            glsl_function(f"{SCALAR_TYPE[result]} pk_ofScalars({declared})", body),
            glsl_function(
                "void main()",
                f"setResult(pk_ofScalars({operands}));",
                "" if codes is None else "setFault(pk_fault);",
            ),
        ]
        self.user_code = "\n\n".join(sections)


def _from_glsl(body: str, parameters: dict[str, DType], result: DType) -> Callable[..., Array]:
    snippet = Snippet("snippet", tuple(parameters), body, _PACK_FLAG, _cost(body))
    has_loops = guess_steps(body) > 1

    def call(*arrays: ArrayLike) -> Array:
        if len(arrays) != len(parameters):
            raise TypeError(f"this kernel takes {list(parameters)}, but was given {len(arrays)}")
        check_compiles("elementwise_kernel", body, result, *parameters.items())
        nodes = list(map(to_node, arrays, parameters.values()))
        (computed,) = _apply([(snippet, computed_as(result))], nodes, has_loops=has_loops)
        return Array(cast(computed, result))

    return call


class _FromPython:
    _is_opaque_to_jit = True

    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        self._parameters = Parameters(function)
        assert isinstance(function, FunctionType)
        functools.update_wrapper(self, function)
        self._python_function = function
        self._options = options
        self._translations = Translations()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        arguments = self._parameters.bind(args, kwargs).values()
        has_axes = any(is_array(value) and value.ndim for value in parts(arguments))
        types = tuple([self._type_of(value, has_axes) for value in arguments])
        translation = self._translations.get(types, self._translate)
        values = [*parts(arguments), *(f() for _, f in translation.uniforms.values() if f)]
        if not values:
            raise TypeError(f"{translation.name} needs at least one array or number")
        translation = for_call(translation, dict(zip(translation.uniforms, values, strict=True)))
        nodes = [
            _operand(x, dtype_of(type))
            for value, (type, _) in zip(values, translation.uniforms.values(), strict=True)
            for x in (value if isinstance(value, Vector) else [value])
        ]
        if tracking(nodes):
            from .gradients import with_derivatives  # which loads the parser

            shape = broadcast_shapes(translation.name, *(node.shape for node in nodes))
            nodes = [broadcast(node, shape=shape) for node in nodes]
            run = functools.partial(_run, translation, nodes)
            outputs = with_derivatives(translation, nodes, {}, shape, run)
        else:
            outputs, _ = _run(translation, nodes)
        return tuple(map(Array, outputs)) if translation.returns_tuple else Array(outputs[0])

    def _type_of(self, value: Any, has_axes: bool) -> Hashable:
        """A float64 with no axes counts as one of Python's floats beside an array that has some."""
        if isinstance(value, tuple):
            return tuple(self._type_of(item, has_axes) for item in value)
        if not is_array(value):
            return WEAK if type(value) is TracedFloat else type_of(value)
        dtype = dtypes.canonical(value.dtype)
        if dtypes.real_part(dtype) is dtypes.FLOAT64 and has_axes and not value.ndim:
            return complex_type(WEAK) if dtype.kind == "c" else WEAK
        return element_type(dtype)

    def _translate(self, *types: Hashable) -> Translation:
        arguments = functools.partial(self._parameters.declare, types)
        return translate(self._python_function, arguments, self._options)


def _run(translation: Translation, nodes: list[Node]) -> tuple[list[Node], Node | None]:
    """The results, and the codes of any faults."""
    snippets, faults = _snippets(translation)
    outputs = _apply(snippets, nodes, has_loops=bool(translation.counted_loops), codes=faults)
    codes = outputs.pop() if faults else None
    if codes is not None:
        outputs = reporting(translation, outputs, codes)
    return as_promised(translation, outputs), codes


def _operand(value: Any, dtype: DType) -> Node:
    """The snippet widens a narrow array itself."""
    return to_node(value, None if is_array(value) and value.dtype.itemsize < 4 else dtype)


@functools.lru_cache(maxsize=512)
def _snippets(
    translation: Translation,
) -> tuple[list[tuple[Snippet, DType]], tuple[Snippet, DType] | None]:
    """One for each result, and one for faults. Captured values reach helpers through globals."""
    definitions: dict[str, str] = {}
    parameters: list[str] = []
    statements = []
    for name, (held, is_captured) in translation.uniforms.items():
        given = [f"in{len(parameters) + k}" for k in range(Number(held).width)]
        type = in_glsl(held)
        parameters += given
        if is_captured:
            definitions[name] = f"{type} {name};"
        target = name if is_captured else f"{type} {name}"
        statements.append(f"{target} = {type}({', '.join(given)});")
    definitions |= translation.definitions
    statements.append(checked_run(translation))
    cost = _cost("\n".join(definitions.values()))
    if translation.counted_loops:
        cost = max(cost, translation.options.max_iterations)

    def snippet(result: Number) -> Snippet:
        body = lines(*statements, f"return {result.code};")
        needed = tuple(definitions.items())
        return Snippet(translation.name, tuple(parameters), body, _PACK_FLAG, cost, needed)

    codes = snippet(Number("uint", "pk_fault")), code_dtype(translation)
    results = [(snippet(result), dtype_of(result.type)) for result in translation.results]
    return results, codes if translation.reports else None


def _cost(code: str) -> int:
    """Roughly its arithmetic, which decides whether a shared result is stored or recomputed."""
    return guess_steps(code) + sum(map(code.count, ("+", " - ", "*", " / ")))

"""`@pk.kernel`: a Python function that computes one element of an array."""

import functools
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, NamedTuple, overload

from ..dtypes import DType, Shape
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..ops.array import Array
from ..ops.checks import ShapeLike, check_rank, to_shape
from ..ops.conversion import to_node
from ..primitives.core import check_size
from ..primitives.tape import tracking
from ..schedule.floats import TracedFloat
from .arguments import (
    DEFAULT_MAX_ITERATIONS,
    Parameters,
    arrays_and_numbers,
    as_uniform,
    checked_cap,
    is_array,
    type_of,
)
from .checking import as_promised, check_uniforms, for_call, reporting
from .faults import BOUNDS
from .launching import launch_program
from .lines import ShaderText
from .program import fetches_per_element, passes_per_element, stored_width, write_program
from .shader_text import glsl_text, wgsl_text
from .simulation import simulate
from .translator.translation import Translation, Translations, translate
from .translator.unit import FewerAxes, Options

_cached_program = functools.lru_cache(maxsize=512)(write_program)


class _Call(NamedTuple):
    translation: Translation
    arguments: dict[str, Any]
    arrays: list[Any]  # one for each of the translation's inputs
    uniforms: dict[str, Any]
    grid: Shape

    @property
    def inputs(self) -> list[tuple[Shape, DType]]:
        """The shape of each array, and the dtype in which the shader is given it."""
        pairs = zip(self.arrays, self.translation.inputs.values(), strict=True)
        return [(x.shape, array.dtype) for x, (array, _) in pairs]


class Kernel:
    """A Python function that runs on the GPU, once for each element of its result.

    Make one with `@pk.kernel`. It is translated to GLSL for each combination of argument types.
    """

    _is_opaque_to_jit = True  # its translations report what they read

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        max_iterations: int = DEFAULT_MAX_ITERATIONS,
        fast_math: bool = False,
        bounds: str = "raise",
    ) -> None:
        if bounds not in BOUNDS:
            raise ValueError(f'bounds must be "raise", "clip" or "wrap", not {bounds!r}')
        self._parameters = Parameters(function, reserved=["shape"])
        assert isinstance(function, FunctionType)
        functools.update_wrapper(self, function)
        self._python_function = function
        self._options = Options(checked_cap(max_iterations), fast_math, bounds)
        self._translations = Translations()

    def __call__(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> Any:
        """A lazy Array, or a tuple of them if the function returns a tuple.

        `shape` is what `pk.index()` runs over, and defaults to the first array's. A function that
        returns a vector adds a last axis to it.
        """
        call = self._prepare(args, kwargs, shape)
        nodes = [to_node(x, dtype) for x, (_, dtype) in zip(call.arrays, call.inputs, strict=True)]
        if tracking(nodes):
            from .gradients import with_derivatives  # which loads the parser

            run = functools.partial(self._run, call, nodes)
            outputs = with_derivatives(call.translation, nodes, call.uniforms, call.grid, run)
        else:
            outputs, _ = self._run(call, nodes)
        return tuple(map(Array, outputs)) if call.translation.returns_tuple else Array(outputs[0])

    def glsl(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> ShaderText:
        """WebGL's shader for such a call, as a str. Its `line_map` ties its lines to Python's."""
        call = self._prepare(args, kwargs, shape)
        return glsl_text(self._program(call), call.inputs)

    def wgsl(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> ShaderText:
        """WebGPU's shader for such a call, as a str. Its `line_map` ties its lines to Python's."""
        call = self._prepare(args, kwargs, shape)
        return wgsl_text(self._program(call), call.inputs)

    def simulate(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> Any:
        """Run the function as plain Python, which needs no GPU, and give NumPy arrays.

        `print` and debuggers work, and it raises what the GPU would, with a traceback. It reads
        back any Array that it is given.
        """
        call = self._prepare(args, kwargs, shape)
        check_uniforms(call.translation, call.uniforms)
        results = simulate(self._python_function, call.translation, call.arguments, call.grid)
        return tuple(results) if call.translation.returns_tuple else results[0]

    def __repr__(self) -> str:
        return f"<pk.kernel {self._python_function.__qualname__}>"

    def _run(self, call: _Call, nodes: list[Node]) -> tuple[list[Node], Node | None]:
        """The results, and the codes of any faults."""
        outputs, codes = launch_program(self._program(call), nodes, call.uniforms), None
        if call.translation.reports:
            outputs = reporting(call.translation, outputs[:-1], codes := outputs[-1])
        outputs, width = as_promised(call.translation, outputs), stored_width(call.translation)
        for k, result in enumerate(call.translation.results):
            if result.width < width:
                lanes = slice(result.width) if result.width > 1 else 0
                outputs[k] = Array(outputs[k])[..., lanes]._node
        return outputs, codes

    def _prepare(self, args: Any, kwargs: Any, shape: ShapeLike | None) -> _Call:
        name = self._python_function.__name__
        arguments = self._parameters.bind(args, kwargs)
        arrays, numbers = arrays_and_numbers(arguments.values())
        if shape is not None:
            grid = to_shape(name, shape)
        elif (
            first := next((array for array in arrays if is_array(array) and array.ndim), None)
        ) is not None:
            grid = first.shape
        else:
            raise TypeError(f"{name} has no array argument to take its shape from; pass shape=")

        types = tuple(map(type_of, arguments.values()))
        translation = self._translations.get((types, len(grid)), self._translate)
        if translation.rank != len(grid):
            widths = {result.width for result in translation.results}
            if shape is not None and (widths != {grid[-1]} or widths == {1}):
                raise ValueError(
                    f"{name} takes {translation.rank} axes from pk.index(), so shape= needs that "
                    f"many, and perhaps the size of the vector that it returns; it is {grid}"
                )
            grid = grid[:-1]
        check_size(grid)
        check_rank(len(grid) + (stored_width(translation) > 1))

        arrays += [fetch() for _, fetch in translation.inputs.values() if fetch]
        arrays = [
            Array(x.as_node(array.dtype)) if type(x) is TracedFloat else x
            for x, (array, _) in zip(arrays, translation.inputs.values(), strict=True)
        ]
        numbers += [fetch() for _, fetch in translation.uniforms.values() if fetch]
        uniforms = {
            uniform: as_uniform(value)
            for uniform, value in zip(translation.uniforms, numbers, strict=True)
        }
        values = dict(zip(translation.inputs, arrays, strict=True), **uniforms)
        translation = for_call(translation, values, grid, tuple([x.shape for x in arrays]))
        return _Call(translation, arguments, arrays, uniforms, grid)

    def _translate(self, types: tuple[Hashable, ...], rank: int) -> Translation:
        arguments = functools.partial(self._parameters.declare, types)
        attempt = functools.partial(translate, self._python_function, arguments, self._options)
        try:
            return attempt(rank=rank, may_drop_axis=True)
        except FewerAxes:
            pass
        return attempt(rank=rank - 1)

    def _program(self, call: _Call) -> ProgramSpec:
        translation, shapes = call.translation, [array.shape for array in call.arrays]
        reads = fetches_per_element(translation, call.grid, shapes)
        passes = passes_per_element(translation, call.grid, shapes, call.uniforms.values())
        return _cached_program(translation, call.grid, reads, passes)


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(
    *, max_iterations: int = ..., fast_math: bool = ..., bounds: str = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(
    function: Callable[..., Any] | None = None,
    /,
    *,
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    fast_math: bool = False,
    bounds: str = "raise",
) -> Any:
    """Turn a Python function into a GPU kernel. It returns the element at `pk.index()`.

    Args:
        max_iterations: How many passes one element's loops may make in all. Past it they stop, and
            reading the result raises.
        fast_math: Use GLSL's own division, roots and other functions, and leave the arithmetic of
            ints unchecked. They are faster, less exact, and undefined where Python would raise.
        bounds: What an index outside an array does. With "raise", a negative one counts from the
            end, and any other raises IndexError. "clip" and "wrap" are as in `np.take`.
    """
    make = functools.partial(
        Kernel, max_iterations=max_iterations, fast_math=fast_math, bounds=bounds
    )
    return make if function is None else make(function)

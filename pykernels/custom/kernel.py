"""`@pk.kernel`: a Python function that computes one element of an array."""

import functools
import operator
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any, NamedTuple, overload

import numpy as np

from ..dtypes import Shape, nearest
from ..flags import current_settings
from ..glsl.program import ProgramSpec
from ..graph.node import Node
from ..ops.array import Array
from ..ops.checks import ShapeLike, check_rank, to_shape
from ..ops.conversion import to_node
from ..primitives.core import check_size
from ..schedule.recording import is_tracing
from ..schedule.transfers import read
from .arguments import Parameters, is_array, parts, type_of
from .launching import launch_program
from .lines import ShaderText
from .program import (
    fetches_per_element,
    passes_per_element,
    stored_width,
    write_cap_check,
    write_program,
)
from .shader_text import glsl_text, wgsl_text
from .simulation import simulate, too_many_passes
from .translator.translation import Translation, Translations, translate
from .translator.unit import FewerAxes
from .translator.values import INT_MAX
from .vectors import Vector

DEFAULT_MAX_ITERATIONS = 100_000
_cached_program = functools.lru_cache(maxsize=512)(write_program)


class _Call(NamedTuple):
    translation: Translation
    arguments: dict[str, Any]
    arrays: list[Any]  # one for each of the translation's inputs
    uniforms: dict[str, Any]
    grid: Shape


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
    ) -> None:
        self._parameters = Parameters(function, reserved=["shape"])
        assert isinstance(function, FunctionType)
        functools.update_wrapper(self, function)
        self._python_function = function
        self._max_iterations = checked_cap(max_iterations)
        self._fast_math = fast_math
        self._translations = Translations()

    def __call__(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> Any:
        """A lazy Array, or a tuple of them if the function returns a tuple.

        `shape` is what `pk.index()` runs over, and defaults to the first array's. A function that
        returns a vector adds a last axis to it.
        """
        call = self._prepare(args, kwargs, shape)
        spec, nodes = self._program(call), list(map(to_node, call.arrays))
        outputs = launch_program(spec, nodes, call.uniforms)
        if current_settings().DEBUG and call.translation.counted_loops and not is_tracing():
            self._report_capped(call, nodes)
        width, results = stored_width(call.translation), []
        for node, result in zip(outputs, call.translation.results, strict=True):
            array = Array(node)
            if result.width < width:
                array = array[..., slice(result.width) if result.width > 1 else 0].copy()
            results.append(array)
        return tuple(results) if call.translation.returns_tuple else results[0]

    def glsl(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> ShaderText:
        """WebGL's shader for such a call, as a str. Its `line_map` ties its lines to Python's."""
        call = self._prepare(args, kwargs, shape)
        return glsl_text(self._program(call), [(x.shape, nearest(x.dtype)) for x in call.arrays])

    def wgsl(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> ShaderText:
        """WebGPU's shader for such a call, as a str. Its `line_map` ties its lines to Python's."""
        call = self._prepare(args, kwargs, shape)
        return wgsl_text(self._program(call), [(x.shape, nearest(x.dtype)) for x in call.arrays])

    def simulate(self, *args: Any, shape: ShapeLike | None = None, **kwargs: Any) -> Any:
        """Run the function as plain Python, which needs no GPU, and give NumPy arrays.

        `print`, `assert` and debuggers work. An index out of range, an int that outgrows 32 bits
        and a loop that passes the cap all raise. It reads back any Array that it is given.
        """
        call = self._prepare(args, kwargs, shape)
        results = simulate(
            self._python_function, call.translation, call.arguments, call.grid, self._max_iterations
        )
        return tuple(results) if call.translation.returns_tuple else results[0]

    def __repr__(self) -> str:
        return f"<pk.kernel {self._python_function.__qualname__}>"

    def _prepare(self, args: Any, kwargs: Any, shape: ShapeLike | None) -> _Call:
        name = self._python_function.__name__
        arguments = self._parameters.bind(args, kwargs)
        given = list(parts(arguments.values()))
        arrays = [value for value in given if is_array(value)]
        numbers = [value for value in given if not is_array(value)]
        if shape is not None:
            grid = to_shape(name, shape)
        elif (first := next((array for array in arrays if array.ndim), None)) is not None:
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
        numbers += [fetch() for _, fetch in translation.uniforms.values() if fetch]
        uniforms = {
            uniform: tuple(value) if isinstance(value, Vector) else value
            for uniform, value in zip(translation.uniforms, numbers, strict=True)
        }
        return _Call(translation, arguments, arrays, uniforms, grid)

    def _translate(self, types: tuple[Hashable, ...], rank: int) -> Translation:
        arguments = functools.partial(self._parameters.declare, types)
        attempt = functools.partial(
            translate, self._python_function, arguments, fast_math=self._fast_math
        )
        try:
            return attempt(rank=rank, may_drop_axis=True)
        except FewerAxes:
            pass
        return attempt(rank=rank - 1)

    def _program(self, call: _Call) -> ProgramSpec:
        translation, shapes = call.translation, [array.shape for array in call.arrays]
        reads = fetches_per_element(translation, call.grid, shapes)
        passes = passes_per_element(translation, call.grid, shapes, call.uniforms.values())
        return _cached_program(translation, call.grid, self._max_iterations, reads, passes)

    def _report_capped(self, call: _Call, nodes: Sequence[Node]) -> None:
        spec = write_cap_check(call.translation, call.grid, self._max_iterations)
        if len(capped := np.argwhere(read(launch_program(spec, nodes, call.uniforms)[0]))):
            problem = too_many_passes(self._max_iterations)
            raise RuntimeError(f"{spec.name}, at {tuple(capped[0].tolist())}: {problem}")


def checked_cap(max_iterations: int) -> int:
    if not 0 < operator.index(max_iterations) <= INT_MAX:
        raise ValueError(f"max_iterations must be from 1 to {INT_MAX}, not {max_iterations}")
    return operator.index(max_iterations)


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(
    *, max_iterations: int = ..., fast_math: bool = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(
    function: Callable[..., Any] | None = None,
    /,
    *,
    max_iterations: int = DEFAULT_MAX_ITERATIONS,
    fast_math: bool = False,
) -> Any:
    """Turn a Python function into a GPU kernel. It returns the element at `pk.index()`.

    Args:
        max_iterations: How many passes one element's loops may make in all. Past it they stop and
            the element is NaN; `simulate` and the DEBUG flag raise instead.
        fast_math: Use GLSL's own division, roots and other functions. They are faster, less exact,
            and undefined where Python would raise.
    """
    make = functools.partial(Kernel, max_iterations=max_iterations, fast_math=fast_math)
    return make if function is None else make(function)

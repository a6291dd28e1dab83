"""`@cuda.jit`: a Python function that each thread of a launch runs."""

import ast
import functools
import operator
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, Generic, TypeVar

from ..custom.arguments import arrays_and_numbers, as_uniform, checked_cap, type_of
from ..custom.lines import ShaderText
from ..custom.source import find_source
from ..custom.translator.translation import Translation, Translations, translate
from ..custom.translator.unit import Options
from ..dtypes import FLOAT64
from ..ops.array import Array
from ..schedule.floats import TracedFloat
from ..symbols.stand_ins import pinned
from . import calls  # noqa: F401 (it gives the dialect its handlers)
from .dialect import Setting, ThreadDialect, dialect_of
from .launching import Call, check_threads, device_limits, launch
from .operands import LaunchParameters, Operand, check_writes, homes_of
from .record import Record
from .shader import Limits, write_shader
from .signatures import Signature
from .threads import Configuration, configure

_Result = TypeVar("_Result")
_DEFAULT_MAX_ITERATIONS = 1_000_000
_THREADS_FOR_ALL = 256
# They steer Numba's compiler, and change no result.
_HINTS = frozenset(["cache", "debug", "inline", "lineinfo", "max_registers", "opt"])


class Launcher(Generic[_Result]):
    """One way to run a kernel: `launcher[blocks, threads](*arguments)`."""

    _is_opaque_to_jit = True

    def __init__(self, name: str, run: Callable[..., _Result]) -> None:
        self._name, self._run = name, run

    def __getitem__(self, key: Any) -> Callable[..., _Result]:
        return functools.partial(self._run, configure(self._name, key))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise ValueError(f"a launch needs its size: write {self._name}[blocks, threads](...)")

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Any:
        """A launch of at least `ntasks` threads along x, in blocks of `tpb`, or else of 256."""
        if (count := operator.index(ntasks)) < 0:
            raise ValueError(f"{self._name}.forall needs a number of tasks, not {ntasks}")
        threads = tpb or _THREADS_FOR_ALL
        return self[-(-count // threads), threads, stream, sharedmem] if count else lambda *_: None


class Kernel(Launcher[None]):
    """A function that `kernel[blocks, threads](*arguments)` runs once in each thread.

    Make one with `@cuda.jit`. Another kernel can call it as a device function.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        signature: str | None = None,
        device: bool = False,
        fastmath: bool = False,
        max_iterations: int = _DEFAULT_MAX_ITERATIONS,
    ) -> None:
        self._parameters = LaunchParameters(function)
        assert isinstance(function, FunctionType)
        super().__init__(function.__name__, self._launch)
        functools.update_wrapper(self, function)
        self._python_function, self._is_device_function = function, device
        self._signature = Signature(function, signature, device) if signature else None
        self._options = Options(checked_cap(max_iterations), bool(fastmath))
        self._translations = Translations()

    def __repr__(self) -> str:
        return f"<cuda.jit {self._python_function.__qualname__}>"

    @property
    def simulate(self) -> Launcher[Record]:
        """`kernel.simulate[blocks, threads](...)` runs it as plain Python, and gives a `Record`.

        It needs no GPU, and `print` and debuggers work. It raises what the GPU would, and also for
        a data race, or a read of memory that was never written.
        """
        return Launcher(f"{self._name}.simulate", self._simulate)

    @property
    def wgsl(self) -> Launcher[ShaderText]:
        """`kernel.wgsl[blocks, threads](...)` gives the shader for such a launch, as a str."""
        return Launcher(f"{self._name}.wgsl", self._wgsl)

    def _launch(self, configuration: Configuration, /, *args: Any, **kwargs: Any) -> None:
        limits = device_limits(self._name)
        launch(self._prepare(configuration, limits, args, kwargs), limits)

    def _simulate(self, configuration: Configuration, /, *args: Any, **kwargs: Any) -> Record:
        from .simulation import simulate

        return simulate(self._python_function, self._prepare(configuration, Limits(), args, kwargs))

    def _wgsl(self, configuration: Configuration, /, *args: Any, **kwargs: Any) -> ShaderText:
        from ..compiler.wgsl import to_wgsl

        call = self._prepare(configuration, Limits(), args, kwargs)
        translation = call.checked({name: x.owner for name, x in call.operands.items()})
        threads = write_shader(translation, Limits()).spec.threads
        assert threads
        return ShaderText(to_wgsl(threads.source.text).text)

    def _prepare(
        self, configuration: Configuration, limits: Limits, args: Any, kwargs: Any
    ) -> Call:
        if self._is_device_function:
            raise TypeError(f"{self._name} is a device function, which only a kernel can call")
        check_threads(self._name, configuration, limits)
        arguments = self._parameters.bind(args, kwargs)
        if self._signature:
            arguments = self._signature.applied(arguments)
        given, numbers = arrays_and_numbers(arguments.values())
        arrays = [Array(x.as_node(FLOAT64)) if type(x) is TracedFloat else x for x in given]
        operands = list(map(Operand.of, arrays))
        strided = tuple([operand.is_strided for operand in operands])
        setting = Setting(*configuration[1:], homes_of(operands), strided)
        types = tuple(map(type_of, arguments.values()))
        translation = self._translations.get((types, setting), self._translate)

        captured = (fetch() for _, fetch in translation.inputs.values() if fetch)
        dense = [Operand.of(x.copy() if isinstance(x, Array) else x) for x in captured]
        named = dict(zip(translation.inputs, operands + dense, strict=True))
        check_writes(self._name, named, dialect_of(translation).written & named.keys())
        numbers += [fetch() for _, fetch in translation.uniforms.values() if fetch]
        values = (as_uniform(pinned(x)) for x in numbers)
        uniforms = dict(zip(translation.uniforms, values, strict=True))
        return Call(configuration, translation, arguments, named, uniforms)

    def _translate(self, types: tuple[Hashable, ...], setting: Setting) -> Translation:
        source = find_source(self._python_function)
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Return) and node.value and ast.unparse(node.value) != "None":
                raise source.error(node, "a kernel returns nothing; write the result to an array")
        options = self._options._replace(dialect=functools.partial(ThreadDialect, setting))
        arguments = functools.partial(self._parameters.declare, types)
        return translate(self._python_function, arguments, options, rank=3)


def jit(
    func_or_sig: Callable[..., Any] | str | None = None,
    device: bool = False,
    *,
    fastmath: bool = False,
    max_iterations: int = _DEFAULT_MAX_ITERATIONS,
    **hints: Any,
) -> Any:
    """Turn a Python function into a kernel, which is launched as `kernel[blocks, threads](...)`.

    Args:
        func_or_sig: The function, or a kernel's signature, such as "void(float32[:], int32)".
        device: Whether only other kernels may call it.
        fastmath: As `fast_math` in `pk.kernel`. The kernel's choice holds for all that it calls.
        max_iterations: How many passes one `while` loop may make. Past it, reading a result raises.
        hints: `cache`, `debug`, `inline`, `lineinfo`, `max_registers` and `opt` change nothing.
    """
    if unknown := sorted(hints.keys() - _HINTS):
        raise TypeError(f"cuda.jit has no option {unknown[0]}")
    make = functools.partial(
        Kernel, device=device, fastmath=fastmath, max_iterations=max_iterations
    )
    if func_or_sig is None or isinstance(func_or_sig, str):
        return functools.partial(make, signature=func_or_sig)
    return make(func_or_sig)

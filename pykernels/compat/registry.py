"""The table from kernel names to the functions that run them."""

import difflib
import functools
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ..custom.glsl_programs import run_program
from ..dtypes import FLOAT32
from ..flags import current_settings, flags
from ..ops.array import Array, watching
from ..ops.checks import DEVICES
from ..ops.facts import backend_name
from .narrowing import narrow_input, narrow_results

_LIST_INPUTS = ("paramsNestedSplits", "rowPartitionTensors")  # of the ragged kernels
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Backend:
    """What a kernel function is given to run its programs with."""

    @property
    def name(self) -> str:
        return backend_name()

    run_program = staticmethod(run_program)


KernelFunction: TypeAlias = Callable[[Any, Backend, dict[str, Any]], Any]


_BACKEND = Backend()
_kernels: dict[str, KernelFunction] = {}


def register_kernel(
    kernel_name: str, backend_name: str, kernel_func: KernelFunction, *, replace: bool = False
) -> KernelFunction | None:
    """Make `kernel_func(inputs, backend, attrs)` answer to a name in `run_kernel`.

    `backend_name` is "webgl" or "webgpu"; either way it runs on both. A name that is taken needs
    `replace=True`; the function that had it is returned, to be called or put back. `pk`'s own
    functions do not go through these names.
    """
    if not isinstance(kernel_name, str) or not callable(kernel_func):
        raise TypeError("register_kernel takes a name, 'webgl' and a function, in that order")
    if backend_name not in DEVICES:
        raise ValueError(f"the backend is one of {DEVICES}, not {backend_name!r}")
    if kernel_name in _kernels and not replace:
        raise ValueError(f"the kernel {kernel_name!r} exists; pass replace=True to replace it")
    replaced = _kernels.get(kernel_name)
    _kernels[kernel_name] = kernel_func
    return replaced


def kernel_names() -> list[str]:
    """The names that `run_kernel` answers to, sorted."""
    return sorted(_kernels)


def run_kernel(
    name: str, inputs: Mapping[str, Any] | Sequence[Any], attrs: Mapping[str, Any] | None = None
) -> Any:
    """Run a kernel by its TensorFlow.js name. Several results come back as a list.

    `inputs` maps names to arrays, or is a list for a kernel that takes any number of them.
    Inputs and results have 32 bits at most, whatever the default float.
    """
    if current_settings().DEFAULT_FLOAT is not FLOAT32:
        with flags.override(DEFAULT_FLOAT=FLOAT32):
            return run_kernel(name, inputs, attrs)
    if name not in _kernels:
        close = difflib.get_close_matches(str(name), _kernels, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "pk.kernel_names() lists them"
        raise ValueError(f"there is no kernel {name!r}; {hint}")
    arrays: dict[str, Array | list[Array]] | list[Array]
    if name == "FromPixels" and isinstance(inputs, Mapping):
        arrays = dict(inputs)  # its input is a browser's image
    elif isinstance(inputs, (dict, Mapping)):  # a dict is much quicker to recognise
        arrays = {
            key: list(map(narrow_input, value)) if key in _LIST_INPUTS else narrow_input(value)
            for key, value in inputs.items()
            if value is not None
        }
    elif isinstance(inputs, list | tuple):
        arrays = list(map(narrow_input, inputs))
    else:
        raise TypeError(f"{name} takes its inputs as a dict, not {type(inputs).__name__}")
    if watcher := watching.get():
        watcher.fetched(lambda: _kernels[name], is_run=True)
    return narrow_results(_kernels[name](arrays, _BACKEND, dict(attrs) if attrs else {}))


def builtin(name: str) -> Callable[[_Function], _Function]:
    """Register a function whose positional parameters are inputs, and keyword-only ones attributes.

    `depth_radius` answers to "depthRadius", and `*tensors` takes a list of inputs. An attribute
    that is None takes its default.
    """

    def register(function: _Function) -> _Function:
        def run(inputs: Any, backend: Backend, attrs: dict[str, Any]) -> Any:
            input_names, attr_names, takes_list = _describe(function)
            if takes_list != isinstance(inputs, list):
                raise TypeError(f"{name} takes its inputs as a {'list' if takes_list else 'dict'}")
            if attrs or attr_names.required:
                attrs = _match(name, "attribute", attr_names, attrs)
            if takes_list:
                results = function(*inputs, **attrs)
            elif tuple(inputs) == input_names.required:
                results = function(*(inputs := inputs.values()), **attrs)
            else:
                results = function(**_match(name, "input", input_names, inputs), **attrs)
                inputs = inputs.values()
            # A kernel's result is a value of its own, never a view that a later write could change.
            if type(results) is not Array:
                return [result.copy() for result in results]
            is_own = results._owner is None and id(results) not in map(id, inputs)
            return results if is_own else results.copy()

        register_kernel(name, DEVICES[0], run)
        return function

    return register


class _Names(NamedTuple):
    in_python: dict[str, str]
    required: tuple[str, ...]


@functools.cache
def _describe(function: Callable[..., Any]) -> tuple[_Names, _Names, bool]:
    """A kernel's inputs and attributes under their TensorFlow.js names, and if it takes a list."""
    parameters = inspect.signature(function).parameters.values()

    def of_kind(kind: object) -> _Names:
        chosen = {_camel_case(p.name): p for p in parameters if p.kind == kind}
        required = tuple(key for key, p in chosen.items() if p.default is p.empty)
        return _Names({key: p.name for key, p in chosen.items()}, required)

    kinds = inspect.Parameter
    inputs, attributes = of_kind(kinds.POSITIONAL_OR_KEYWORD), of_kind(kinds.KEYWORD_ONLY)
    return inputs, attributes, bool(of_kind(kinds.VAR_POSITIONAL).in_python)


def _camel_case(name: str) -> str:
    return re.sub(r"_(.?)", lambda match: match[1].upper(), name)


def _match(kernel: str, noun: str, names: _Names, given: Mapping[str, Any]) -> dict[str, Any]:
    known, matched = names.in_python, {}
    for key, value in given.items():
        if key not in known:
            raise TypeError(f"{kernel} has no {noun} {key!r}; its {noun}s are {list(known)}")
        if value is not None:
            matched[known[key]] = value
    for key in names.required:
        if known[key] not in matched:
            raise TypeError(f"{kernel} needs the {noun} {key!r}; its {noun}s are {list(known)}")
    return matched


def check_rank(kernel: str, name: str, x: Array, *ranks: int) -> None:
    if x.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise ValueError(f"{kernel}: {name} must have rank {wanted}, but its shape is {x.shape}")

"""How NumPy's own functions, pickle and the Array API standard find ours."""

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from .. import dtypes
from ..backends.current import backend_name
from ..defaults import default_for
from ..dtypes import DType, HostArray
from .array import Array
from .checks import MAX_RANK, check_device
from .conversion import asarray

API_VERSION = "2024.12"
_API_VERSIONS = ("2021.12", "2022.12", "2023.12", API_VERSION)

# These exist to take data out, so a download is what was asked for.
_EXPORTS = {
    "array2string",
    "array_repr",
    "array_str",
    "save",
    "savetxt",
    "savez",
    "savez_compressed",
}


def namespace(api_version: str | None = None) -> ModuleType:
    if api_version not in (None, *_API_VERSIONS):
        raise ValueError(f"the Array API version {api_version!r} is not one of {_API_VERSIONS}")
    return importlib.import_module("pykernels")


def _counterpart(path: str) -> Callable[..., Any]:
    found: Any = namespace()
    for name in path.split("."):
        found = getattr(found, name, None)
    if not callable(found):
        raise TypeError(
            f"numpy.{path} has no GPU version in pykernels; to run it on the CPU, pass it x.numpy()"
        )
    function: Callable[..., Any] = found
    return function


def call_function(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    kwargs.pop("like", None)

    def on_host(value: Any) -> Any:
        return value.numpy() if isinstance(value, Array) else value

    if function.__name__ in _EXPORTS:
        return function(*map(on_host, args), **{key: on_host(x) for key, x in kwargs.items()})
    return _call(f"{function.__module__}.{function.__name__}".removeprefix("numpy."), args, kwargs)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    path = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    if "out" in options and ufunc.nout == 1:
        (options["out"],) = options["out"]
    return _call(path, inputs, options)


def _call(path: str, args: Any, options: dict[str, Any]) -> Any:
    function = _counterpart(path)
    if isinstance(options.get("out"), np.ndarray):
        raise TypeError(
            f"numpy.{path}: a result on the GPU cannot be written into a NumPy array; write "
            "`a = a + x` to stay on the GPU, or `a += x.numpy()` to leave it"
        )
    return function(*args, **options)


def unpickle_v1(data: HostArray) -> Array:
    """Pickles name this function, so it stays here under this name."""
    return asarray(data)


class NamespaceInfo:
    """The Array API standard's inspection functions."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_device(self) -> str:
        return backend_name()

    def devices(self) -> list[str]:
        return [backend_name()]

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        check_device("default_dtypes", device)
        return {
            "real floating": default_for("f"),
            "complex floating": default_for("c"),
            "integral": dtypes.INT64,
            "indexing": dtypes.INT64,
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, DType]:
        check_device("dtypes", device)
        return {held.name: held for held in dtypes.ALL if kind is None or np.isdtype(held, kind)}

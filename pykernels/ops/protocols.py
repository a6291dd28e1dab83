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
from .promotion import deliver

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
_UFUNC_METHODS = {
    ("add", "accumulate"): "cumsum",
    ("add", "at"): "add_at",
    ("add", "reduce"): "sum",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("multiply", "accumulate"): "cumprod",
    ("multiply", "reduce"): "prod",
}


def namespace(api_version: str | None = None) -> ModuleType:
    if api_version not in (None, *_API_VERSIONS):
        raise ValueError(f"the Array API version {api_version!r} is not one of {_API_VERSIONS}")
    return importlib.import_module("pykernels")


def _counterpart(path: str, shown: str) -> Callable[..., Any]:
    found: Any = namespace()
    for name in path.split("."):
        found = getattr(found, name, None)
    if not callable(found):
        raise TypeError(
            f"{shown} has no GPU version in pykernels; to run it on the CPU, pass it x.numpy()"
        )
    function: Callable[..., Any] = found
    return function


def call_function(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    kwargs.pop("like", None)

    def on_host(value: Any) -> Any:
        return value.numpy() if isinstance(value, Array) else value

    if function.__name__ in _EXPORTS:
        return function(*map(on_host, args), **{key: on_host(x) for key, x in kwargs.items()})
    name = f"{function.__module__}.{function.__name__}"
    return _call(_counterpart(name.removeprefix("numpy."), name), name, args, kwargs)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    name = f"numpy.{ufunc.__name__}"
    if "out" in options:
        if ufunc.nout > 1:
            raise TypeError(f"{name} has several results, and takes no out= on the GPU")
        (options["out"],) = options["out"]
    if method == "outer":
        first, second = map(asarray, inputs)
        inputs = (first.reshape(first.shape + (1,) * second.ndim), second)
    if method in ("__call__", "outer"):
        return _call(_counterpart(ufunc.__name__, name), name, inputs, options)
    name = f"{name}.{method}"
    function = _counterpart(_UFUNC_METHODS.get((ufunc.__name__, method), ""), name)
    return _call(function, name, inputs, options if method == "at" else {"axis": 0} | options)


def _call(function: Callable[..., Any], name: str, args: Any, options: dict[str, Any]) -> Any:
    out = options.pop("out", None)
    if not (out is None or isinstance(out, Array)):
        raise TypeError(
            f"{name}: a result on the GPU cannot be written into a NumPy array; write "
            "`a = a + x` to stay on the GPU, or `a += x.numpy()` to leave it"
        )
    result = function(*args, **options)
    return result if out is None else deliver(result._node, out)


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

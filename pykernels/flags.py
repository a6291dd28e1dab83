"""Switches that choose how kernels are built. An operation takes them as they are at its call."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np

from .dtypes import FLOAT32, FLOAT64, DType, canonical
from .scopes import setting


@dataclasses.dataclass(frozen=True, eq=False)
class Settings:
    """One value for each flag. Equal settings are one object, so that they hash by identity."""

    WEBGL_PACK: bool = True
    WEBGL_PACK_ARRAY_OPERATIONS: bool = True
    WEBGL_PACK_BINARY_OPERATIONS: bool = True
    WEBGL_PACK_CLIP: bool = True
    WEBGL_PACK_NORMALIZATION: bool = True
    WEBGL_PACK_UNARY_OPERATIONS: bool = True
    WEBGL_USE_SHAPES_UNIFORMS: bool = True
    WEBGL_MAX_TEXTURE_SIZE: int | None = None
    FUSION: bool = True
    DEBUG: bool = False
    DEFAULT_FLOAT: DType = FLOAT32


_SETTINGS = tuple(field.name for field in dataclasses.fields(Settings))
_NAMES = ("BACKEND", *_SETTINGS)
BACKENDS = ("auto", "webgl", "webgpu")
_SMALLEST_TEXTURE_LIMIT = 16
_intern = functools.cache(Settings)
_chosen: dict[str, Any] = {}
usual = [Settings()]  # in a list, so that other modules can read it without a call
_backend = "auto"
_backend_in_use: str | None = None


class Overrides:
    """Values that one task has laid over the flags."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self._beneath, self._settings = _chosen, _settle(_chosen | values)

    def settings(self) -> Settings:
        if self._beneath is not _chosen:
            self._beneath, self._settings = _chosen, _settle(_chosen | self.values)
        return self._settings


overrides: ContextVar[Overrides | None] = ContextVar("overrides", default=None)


def current_settings() -> Settings:
    local = overrides.get()
    return usual[0] if local is None else local.settings()


@functools.cache
def fixed_at(settings: Settings) -> Overrides:
    return Overrides(dataclasses.asdict(settings))


class Flags:
    """Read and set flags as attributes; `del` restores a default.

    Each `WEBGL_PACK_*` flag follows `WEBGL_PACK` until it is set itself.
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        _check_name(name)
        return _backend if name == "BACKEND" else getattr(current_settings(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "BACKEND":
            _choose_backend(value)
        elif name in (local := _overridden()):
            overrides.set(Overrides(local | {name: value}))
        else:
            _choose(_chosen | {name: value})

    def __delattr__(self, name: str) -> None:
        _check_name(name)
        if name == "BACKEND":
            _choose_backend("auto")
        elif name in (local := _overridden()):
            overrides.set(Overrides(_without(local, name)))
        else:
            _choose(_without(_chosen, name))

    def __dir__(self) -> list[str]:
        return [*_NAMES, "override"]

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {getattr(self, name)!r}" for name in _NAMES)

    @contextlib.contextmanager
    def override(self, **values: Any) -> Iterator[None]:
        """Set flags for the length of a `with` block, in this task and those that it starts."""
        if "BACKEND" in values:
            raise ValueError("the back end is chosen once; set pk.flags.BACKEND before any work")
        with setting(overrides, Overrides(_overridden() | values)):
            yield


def _overridden() -> dict[str, Any]:
    return local.values if (local := overrides.get()) else {}


def _without(values: dict[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in values.items() if other != name}


def _choose(chosen: dict[str, Any]) -> None:
    global _chosen
    _chosen, usual[0] = chosen, _settle(chosen)


def _settle(chosen: dict[str, Any]) -> Settings:
    for name, value in chosen.items():
        _check_name(name)
        _check_value(name, value)
    pack = chosen.get("WEBGL_PACK", True)
    defaults = {n: pack if n.startswith("WEBGL_PACK") else getattr(Settings, n) for n in _SETTINGS}
    values = defaults | chosen
    values["DEFAULT_FLOAT"] = canonical(np.dtype(values["DEFAULT_FLOAT"]))
    return _intern(**values)


def _choose_backend(name: Any) -> None:
    global _backend
    if name not in BACKENDS:
        raise ValueError(f"the flag BACKEND takes one of {BACKENDS}, not {name!r}")
    if _backend_in_use is not None and name not in ("auto", _backend_in_use):
        raise RuntimeError(
            f"the back end is already {_backend_in_use!r}; set pk.flags.BACKEND before any work"
        )
    _backend = name


def fix_backend(name: str) -> None:
    global _backend_in_use
    _backend_in_use = name


def fixed_backend() -> str | None:
    """The back end of the first device, which every later one shares."""
    return _backend_in_use


def _check_name(name: str) -> None:
    if name not in _NAMES:
        raise AttributeError(f"there is no flag {name!r}; the flags are {', '.join(_NAMES)}")


def _check_value(name: str, value: Any) -> None:
    if name == "DEFAULT_FLOAT":
        if value is None or value not in (FLOAT32, FLOAT64):
            raise TypeError(f"the flag {name} takes pk.float32 or pk.float64, not {value!r}")
    elif name != "WEBGL_MAX_TEXTURE_SIZE":
        if not isinstance(value, bool):
            raise TypeError(f"the flag {name} takes True or False, not {value!r}")
    elif value is not None and not (
        isinstance(value, int) and value >= _SMALLEST_TEXTURE_LIMIT and value.bit_count() == 1
    ):
        raise ValueError(
            f"the flag {name} takes None or a power of two from {_SMALLEST_TEXTURE_LIMIT} up, "
            f"not {value!r}"
        )


_choose({})
DEFAULT_SETTINGS = usual[0]
flags = Flags()

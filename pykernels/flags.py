"""Switches that choose how kernels are built. An operation takes them as they are at its call."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any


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


_NAMES = tuple(field.name for field in dataclasses.fields(Settings))
_SMALLEST_TEXTURE_LIMIT = 16
_intern = functools.cache(Settings)
_chosen: dict[str, Any] = {}
_current = Settings()


def current_settings() -> Settings:
    return _current


class Flags:
    """Read and set flags as attributes; `del` restores a default.

    Each `WEBGL_PACK_*` flag follows `WEBGL_PACK` until it is set itself.
    """

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        _check_name(name)
        return getattr(_current, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _choose(_chosen | {name: value})

    def __delattr__(self, name: str) -> None:
        _check_name(name)
        _choose({other: value for other, value in _chosen.items() if other != name})

    def __dir__(self) -> list[str]:
        return [*_NAMES, "override"]

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {getattr(_current, name)}" for name in _NAMES)

    @contextlib.contextmanager
    def override(self, **values: Any) -> Iterator[None]:
        """Set flags for the length of a `with` block."""
        before = _chosen
        _choose(before | values)
        try:
            yield
        finally:
            others = {name: value for name, value in _chosen.items() if name not in values}
            _choose(others | {name: before[name] for name in values if name in before})


def _choose(chosen: dict[str, Any]) -> None:
    global _chosen, _current
    for name, value in chosen.items():
        _check_name(name)
        _check_value(name, value)
    pack = chosen.get("WEBGL_PACK", True)
    defaults = {n: pack if n.startswith("WEBGL_PACK") else getattr(Settings, n) for n in _NAMES}
    _chosen, _current = chosen, _intern(**defaults | chosen)


def _check_name(name: str) -> None:
    if name not in _NAMES:
        raise AttributeError(f"there is no flag {name!r}; the flags are {', '.join(_NAMES)}")


def _check_value(name: str, value: Any) -> None:
    if name != "WEBGL_MAX_TEXTURE_SIZE":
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
flags = Flags()

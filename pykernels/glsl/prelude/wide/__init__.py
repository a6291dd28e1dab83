"""The prelude's functions for 64-bit types, as overloads. Only shaders with those load it."""

from . import bits, integers

OVERLOADS: dict[str, str] = {
    name: definition for topic in (bits, integers) for name, definition in topic.DEFINITIONS.items()
}

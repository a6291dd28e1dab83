"""The prelude's functions for 64-bit types, as overloads. Only shaders with those load it."""

from . import arithmetic, bits, complex, exponential, extended, hyperbolic, integers, trigonometric

_TOPICS = (bits, integers, extended, arithmetic, exponential, hyperbolic, trigonometric, complex)
OVERLOADS: dict[str, str] = {
    name: definition for topic in _TOPICS for name, definition in topic.DEFINITIONS.items()
}

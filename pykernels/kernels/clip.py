"""Clipping to a range."""

from .elementwise import Elementwise, keeping_nan


class Clip(Elementwise):
    """The bounds are operands, so scalar bounds are uniforms and new ones compile nothing."""

    parameters = ("x", "low", "high")
    pack_flag = "WEBGL_PACK_CLIP"

    def __init__(self) -> None:
        # GLSL's clamp may drop a NaN, and is undefined when low is above high.
        super().__init__(
            "clip",
            cost=2,
            float=keeping_nan("min(max(x, low), high)", "x", "low", "high"),
            integer="min(max(x, low), high)",
            bool="return (x || low) && high;",
        )


clip = Clip()

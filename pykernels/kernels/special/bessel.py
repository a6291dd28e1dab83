"""Bessel functions of orders 0 and 1: a fit in x * x near 0, and one in 1 / x further out."""

import math

from ...primitives import special
from .snippets import define


def _of_order(n: int) -> None:
    series = "x * (0.5 + z * near{}1Fit(z))" if n else "1.0 + z * near{}0Fit(z)"
    phase = "vec2(both.x - both.y, -both.x - both.y)" if n else "both.xx + vec2(both.y, -both.y)"
    rest_of_y = "x * nearY1Fit(x * x) - 1.0 / x" if n else "nearY0Fit(x * x)"
    near_k = (
        "x * nearK1Fit(x * x) + safeLog(x) * nearI(x) + 1.0 / x"
        if n
        else "nearK0Fit(x * x) - safeLog(x) * nearI(x)"
    )
    helpers = {
        f"near{kind}": f"""
            float near{kind}(float x) {{
              float z = x * x;
              return {series.format(kind)};
            }}
        """
        for kind in "JI"
    }
    helpers["waves"] = f"""
        // J and Y from 4 up. The phase is shifted after the sine, so that x keeps its digits.
        vec2 waves(float x) {{
          vec2 both = safeSinCos(x), wave = {phase};
          float t = 4.0 / x;
          wave = inPhase{n}Fit(t) * wave + outOfPhase{n}Fit(t) * vec2(-wave.y, wave.x);
          return wave * ({math.pi**-0.5} * safeRsqrt(x));
        }}
    """
    parity = "y = pk_timesSignOf(y, x);" if n else ""
    near_i, far_i = "nearI(size)", f"farI{n}Fit(8.0 / size) * safeRsqrt(size)"
    far_k = f"float root = safeRsqrt(x), y = root * farK{n}Fit(root);"
    bodies = {
        "j{}": f"float y = abs(x) < 4.0 ? nearJ(abs(x)) : waves(abs(x)).x;\n{parity}",
        "y{}": f"""
            float y = {2 / math.pi} * (safeLog(x) * nearJ(x) + ({rest_of_y}));
            y = x == 0.0 ? -pk_inf : x < 4.0 ? y : waves(x).y;
        """,
        "i{}": f"""
            float size = abs(x), root = safeExp(0.5 * size);
            float y = size < 8.0 ? {near_i} : opaque({far_i} * root) * root;
            {parity}
        """,
        "i{}e": f"""
            float size = abs(x), y = size < 8.0 ? {near_i} * safeExp(-size) : {far_i};
            {parity}
        """,
        "k{}": f"""
            {far_k}
            y = x == 0.0 ? pk_inf : x < 1.0 ? {near_k} : y * safeExp(-x);
        """,
        "k{}e": f"""
            {far_k}
            y = x == 0.0 ? pk_inf : x < 1.0 ? ({near_k}) * safeExp(x) : y;
        """,
    }
    for name, body in bodies.items():
        define(getattr(special, name.format(n)), body, helpers)


_of_order(0)
_of_order(1)

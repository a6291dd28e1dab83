"""Threefry-4x32 with 20 rounds, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".

It needs only additions, rotations and exclusive ors. Philox would need the upper word of a
product, which GLSL ES lacks.
"""

_ROTATIONS = ((10, 26), (11, 21), (13, 27), (23, 5), (6, 20), (17, 11), (25, 10), (18, 20))
_KEY_WORDS = ("key.x", "key.y", "key.z", "key.w", "parity")


def _rounds() -> str:
    statements = []
    for step in range(20):
        pairs = (("x", "w"), ("z", "y")) if step % 2 else (("x", "y"), ("z", "w"))
        for (a, b), turn in zip(pairs, _ROTATIONS[step % 8], strict=True):
            rotated = f"(v.{b} << {turn} | v.{b} >> {32 - turn})"
            statements.append(f"v.{a} += v.{b}; v.{b} = {rotated} ^ v.{a};")
        if step % 4 == 3:
            count = step // 4 + 1
            words = ", ".join(_KEY_WORDS[(count + lane) % 5] for lane in range(4))
            statements.append(f"v += uvec4({words} + {count}u);")
    return "\n          ".join(statements)


DEFINITIONS = {
    "pk_threefry": f"""
        // Four random words for each counter and key.
        uvec4 pk_threefry(uvec4 counter, uvec4 key) {{
          uint parity = 0x1bd11bdau ^ key.x ^ key.y ^ key.z ^ key.w;
          uvec4 v = counter + key;
          {_rounds()}
          return v;
        }}
    """
}

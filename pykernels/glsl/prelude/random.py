"""Random words, and what turns them into samples.

The generator is Threefry-4x32-20 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3").
It needs only additions, rotations and exclusive ors. Philox would need the upper word of a
product, which GLSL ES lacks.
"""

ROTATIONS = ((10, 26), (11, 21), (13, 27), (23, 5), (6, 20), (17, 11), (25, 10), (18, 20))
_KEY_WORDS = ("key.x", "key.y", "key.z", "key.w", "parity")


def _rounds() -> str:
    statements = []
    for step in range(20):
        pairs = (("x", "w"), ("z", "y")) if step % 2 else (("x", "y"), ("z", "w"))
        for (a, b), turn in zip(pairs, ROTATIONS[step % 8], strict=True):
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
    """,
    "pk_halfOpenUniforms": """
        vec4 pk_halfOpenUniforms(uvec4 words) {
          return vec4(ivec4(words >> 8)) * exp2(-24.0);
        }
    """,
    "pk_openUniforms": """
        // Never 0 or 1, and finest near 0, where a logarithm makes a distribution's tail.
        vec4 pk_openUniforms(uvec4 words) {
          return min((vec4(ivec4(words >> 1)) + 0.5) * exp2(-31.0), 0.99999994);
        }
    """,
    "pk_normals": """
        // Box and Muller's method: two radii and two angles.
        vec4 pk_normals(uvec4 words) {
          vec2 uniforms = pk_openUniforms(words).xy;
          vec2 radii = sqrt(-2.0 * vec2(safeLog(uniforms.x), safeLog(uniforms.y)));
          ivec2 turns = ivec2(words.zw);
          vec2 angles = vec2(turns) * (1.57079633 * exp2(-32.0));
          return vec4(radii.x * pk_sinCosOfParts(turns.x, angles.x),
                      radii.y * pk_sinCosOfParts(turns.y, angles.y));
        }
    """,
    "pk_logPoisson": """
        // The log of the chance of a count. Its distance from the mean is given apart, and the
        // terms are arranged as by Loader, so that nothing large cancels.
        float pk_logPoisson(float count, float distance, float mean) {
          float v = distance / (count + mean), z = v * v;
          float near = distance * v + 2.0 * count * v * z * (1.0 / 3.0 + z * (0.2 + z / 7.0));
          float deviance = abs(v) < 0.1 ? near : count * log(count / mean) - distance;
          float r = 1.0 / count, stirling = r * (1.0 / 12.0 - r * r * (1.0 / 360.0 - r * r * 5e-4));
          return count < 0.5 ? -mean : -deviance - 0.5 * log(6.28318531 * count) - stirling;
        }
    """,
    "pk_keyedHash": """
        // Sixteen well-mixed bits.
        uint pk_keyedHash(uint x, uint first, uint second) {
          x = (x ^ first) * 0x9e3779b1u;
          x = ((x ^ x >> 15) + second) * 0x85ebca6bu;
          return (x ^ x >> 13) * 0xc2b2ae35u >> 16;
        }
    """,
}

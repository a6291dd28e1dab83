"""float16, which GLSL's own packing may round in any direction or flush to zero."""

DEFINITIONS = {
    "pk_toHalf": """
        uint pk_toHalf(float x) {
          uint bits = floatBitsToUint(x), size = bits & 0x7fffffffu;
          uint normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1u)) >> 13;
          uint subnormal = uint(roundEven(uintBitsToFloat(min(size, 0x38800000u)) * 16777216.0));
          uint finite = size < 0x38800000u ? subnormal : min(normal, 0x7c00u);
          uint nan = 0x7c00u | max(size >> 13 & 0x3ffu, 1u);
          return bits >> 16 & 0x8000u | (size > 0x7f800000u ? nan : finite);
        }
    """,
    "pk_fromHalf": """
        float pk_fromHalf(uint bits) {
          uint size = bits & 0x7fffu;
          uint normal = (size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u);
          uint subnormal = floatBitsToUint(float(size) * exp2(-24.0));
          return uintBitsToFloat(bits >> 15 << 31 | (size < 0x400u ? subnormal : normal));
        }
    """,
    "pk_toHalves": """
        uvec4 pk_toHalves(vec4 x) {
          return uvec4(pk_toHalf(x.x), pk_toHalf(x.y), pk_toHalf(x.z), pk_toHalf(x.w));
        }
    """,
    "pk_fromHalves": """
        vec4 pk_fromHalves(uvec4 x) {
          return vec4(pk_fromHalf(x.x), pk_fromHalf(x.y), pk_fromHalf(x.z), pk_fromHalf(x.w));
        }
    """,
    "pk_roundToHalf": """
        float pk_roundToHalf(float x) {
          return pk_fromHalf(pk_toHalf(x));
        }

        vec4 pk_roundToHalf(vec4 x) {
          return pk_fromHalves(pk_toHalves(x));
        }
    """,
}

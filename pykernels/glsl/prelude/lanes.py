"""Work on each lane of a texel."""

DEFINITIONS = {
    "pk_eachLane": """
        // Written out, since not every compiler unrolls a loop, and a computed subscript is slow.
        #define pk_eachLane(s) { const int lane = 0; s } { const int lane = 1; s } { const int lane = 2; s } { const int lane = 3; s }
    """,  # noqa: E501
    "pk_packBytes": """
        uint pk_packBytes(uvec4 lanes) {
          lanes = (lanes & 255u) << uvec4(0, 8, 16, 24);
          return lanes.x | lanes.y | lanes.z | lanes.w;
        }
    """,
    "pk_unpackBytes": """
        uvec4 pk_unpackBytes(uint word) {
          return (uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u;
        }
    """,
    "pk_packShorts": """
        uvec2 pk_packShorts(uvec4 lanes) {
          return lanes.xz & 65535u | lanes.yw << 16;
        }
    """,
    "pk_unpackShorts": """
        uvec4 pk_unpackShorts(uvec2 words) {
          return (words.xxyy >> uvec4(0, 16, 0, 16)) & 65535u;
        }
    """,
    "pk_joinWords": """
        u64vec2 pk_joinWords(uvec4 words) {
          return u64vec2(packUint2x32(words.xy), packUint2x32(words.zw));
        }
    """,
    "pk_splitWords": """
        uvec4 pk_splitWords(u64vec2 pair) {
          return uvec4(unpackUint2x32(pair.x), unpackUint2x32(pair.y));
        }
    """,
}

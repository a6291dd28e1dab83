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
}

"""Work on each lane of a texel."""

DEFINITIONS = {
    "pk_eachLane": """
        // Written out, since not every compiler unrolls a loop, and a computed subscript is slow.
        #define pk_eachLane(s) { const int lane = 0; s } { const int lane = 1; s } { const int lane = 2; s } { const int lane = 3; s }
    """,  # noqa: E501
}

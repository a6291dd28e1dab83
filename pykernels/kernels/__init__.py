"""How each primitive is computed: its GLSL, and the rule that lowers it to kernels.

A module here serves the module of the same name in `primitives`, and is imported when the first
plan needs it. A rule runs only on a plan miss. It takes lowered nodes, and any primitive that it
calls is lowered at once.
"""

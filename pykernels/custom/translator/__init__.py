"""Translates a Python function to GLSL, for one set of argument types.

It walks the syntax tree once, and again over a loop whose variables change type. Each expression
becomes a value (values.py): GLSL text with a type, and with what is known about it.
"""

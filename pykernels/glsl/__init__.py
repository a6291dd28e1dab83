"""Writes GLSL. Nothing here needs a browser."""

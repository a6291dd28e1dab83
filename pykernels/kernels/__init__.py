"""Kernels, one family to a file: functions from nodes to nodes, and the GLSL behind them.

They trust their arguments. The layers above check, promote and explain.
"""

"""Stages in the cells of JupyterLite and marimo."""

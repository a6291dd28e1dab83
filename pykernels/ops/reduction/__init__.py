"""Reductions, scans and statistics."""

__all__: list[str] = []

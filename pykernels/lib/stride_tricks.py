"""Views whose elements overlap."""

from ..ops.manipulation import sliding_window_view

__all__ = ["sliding_window_view"]

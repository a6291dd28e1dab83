"""The stage of an IPython kernel, such as JupyterLite's."""

import base64
import importlib
from typing import Any

from ..figures import Figure
from ..png import to_png
from .base import Stage


class NotebookStage(Stage):
    """Shows PNGs inline. An animation updates the output that its first frame made."""

    def __init__(self) -> None:
        super().__init__()
        self._ipython = importlib.import_module("IPython.display")
        self._cell: object = None
        self._outputs: dict[str, Any] = {}

    def place(self, key: str, figure: Figure, title: str | None) -> None:
        content = {
            "image/png": base64.b64encode(to_png(figure)).decode(),
            "text/plain": title or figure.caption,
        }
        cell = importlib.import_module("IPython").get_ipython().execution_count
        if cell != self._cell and not self.animations:  # a new cell does not update an old one
            self._cell, self._outputs = cell, {}
        if key in self._outputs:
            self._outputs[key].update(content, raw=True)
        else:
            self._outputs[key] = self._ipython.display(content, raw=True, display_id=True)

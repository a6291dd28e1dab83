"""The anywidget that puts page/widget.js into a cell's output."""

import uuid
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode

from ..page import page_module_url

_MODULE_URL = page_module_url("widget.js")


class StageWidget(AnyWidget):  # type: ignore[misc]
    _esm = f"export default async () => (await import({_MODULE_URL!r})).widget();"
    channel = Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__(channel=f"pykernels {uuid.uuid4()}")

    def __repr__(self) -> str:
        """Shown by a page that has no widgets."""
        return "Run this cell to see its live output. JupyterLite must be built with anywidget."

    def open_channel(self) -> Any:
        import js

        return js.BroadcastChannel.new(self.channel)

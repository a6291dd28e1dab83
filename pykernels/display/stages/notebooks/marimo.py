"""Cells of marimo. Its public API names no cell, so this uses the kernel's context."""

import asyncio
import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import marimo
from marimo._runtime.context import get_context
from pyodide.webloop import PyodideTask

from .cell import POLL_SECONDS, CellStage
from .live import live_stage


class Marimo:
    """Gives each cell a stage, which lasts through the runs that its own controls ask for."""

    def __init__(self) -> None:
        self._cells: dict[str, _Cell] = {}
        self._latest: _Cell | None = None

    def stage(self) -> CellStage:
        if stage := live_stage.get():
            return stage
        if run := get_context().execution_context:
            self._cells = {key: cell for key, cell in self._cells.items() if cell.is_open}
            self._latest = self._cells.get(run.cell_id) or _Cell(run.cell_id)
            self._cells[run.cell_id] = self._latest
            self._latest.join(run)
        if self._latest is None:
            raise RuntimeError("in marimo, figures and controls must begin while a cell runs")
        return self._latest.stage


class _Animation(PyodideTask):  # type: ignore[misc]
    """As the value of a cell's last line it replaces the cell's output, so it shows the same."""

    outputs: list[Any]

    def _display_(self) -> Any:
        return marimo.vstack(self.outputs)


class _Cell:
    def __init__(self, identity: str) -> None:
        self.stage = CellStage(self)
        self._context = get_context()
        self._identity = identity
        self._widget_owner = f"{identity} widget"  # marimo closes a real cell's before each run
        self._run: Any = None
        self._outputs: list[Any] = []
        self._places: list[int] = []  # of those, among all of the cell's outputs
        self._is_due_again = False
        self._context.cell_lifecycle_registry.add(self)

    @property
    def is_open(self) -> bool:
        return not self.stage.is_closed

    def join(self, run: Any) -> None:
        """Each run starts with no output. It all comes back in one step, or a slider would leave
        the page for a moment, and lose the pointer and the focus."""
        if run is not self._run:
            self._run, self._places = run, []
            self._append(self._outputs)

    def create(self, context: Any) -> None:
        """With `dispose`, this makes it an item of the cell's life cycle."""

    def dispose(self, context: Any, deletion: bool) -> bool:
        if deletion or not self._is_due_again:
            self.stage.close()
            context.cell_lifecycle_registry.dispose(self._widget_owner, deletion=True)
        return self.stage.is_closed

    def add_png(self, encoded: str, label: str) -> Callable[[str, str], None]:
        number = len(self._outputs)

        def image(encoded: str, label: str) -> Any:
            source = f"data:image/png;base64,{encoded}"
            return marimo.Html(f'<div><img src="{source}" alt="{html.escape(label)}"></div>')

        def replace(*png: str) -> None:
            self._outputs[number] = image(*png)
            place = min(self._places[number], len(self._run.output))  # the cell may have cleared it
            with self._in_run():
                marimo.output.replace_at_index(self._outputs[number], place)

        self._add(image(encoded, label))
        return replace

    def add_widget(self, make: Callable[[], Any]) -> Any:
        with self._context.with_cell_id(self._widget_owner):
            widget = make()
        with self._in_run():
            self._add(marimo.ui.anywidget(widget))
        return widget

    def dress(self, animation: Any) -> None:
        animation.__class__, animation.outputs = _Animation, self._outputs

    def on_control_read(self) -> None:
        """marimo itself replaces what a run printed."""

    def on_output_removed(self) -> None:
        """It may come back, as a slide does. Meanwhile nothing asks for frames."""

    def is_running(self) -> bool:
        return self._context.execution_context is self._run

    def is_busy(self) -> bool:
        return bool(self._context.graph.cells[self._identity].runtime_state != "idle")

    async def run_again(self) -> None:
        """With the cells that depend on it. A lazy notebook only marks them, as for its own UI."""
        self._is_due_again = True
        self._context.graph.set_stale({self._identity})
        if not self._context.lazy:
            self._context._kernel._execute_stale_cells_callback()
        while self._context.graph.cells[self._identity].stale or self.is_busy():
            await asyncio.sleep(POLL_SECONDS)
        self._is_due_again = False

    def _add(self, output: Any) -> None:
        self._outputs.append(output)
        self._append([output])

    def _append(self, outputs: list[Any]) -> None:
        for output in outputs:
            self._places.append(len(self._run.output))
            self._run.output.append(output)
        if outputs:
            with self._in_run():  # this sends the whole list
                marimo.output.replace_at_index(outputs[-1], self._places[-1])

    @contextmanager
    def _in_run(self) -> Iterator[None]:
        """marimo.output does nothing once the run is over."""
        before, self._context.execution_context = self._context.execution_context, self._run
        try:
            yield
        finally:
            self._context.execution_context = before

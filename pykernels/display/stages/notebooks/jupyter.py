"""Cells of an IPython kernel, such as JupyterLite's."""

import sys
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from IPython import get_ipython
from IPython.display import display
from pyodide.code import eval_code_async

from ....scopes import setting
from .cell import CellStage
from .displays import Bundle, Displays
from .live import divert_printing, live_stage

# The cell that a control may run again, in the task that runs it.
_controlled: "ContextVar[_Cell | None]" = ContextVar("controlled", default=None)


class Jupyter:
    """Gives each run of a cell a stage, and closes it when that cell is run again or deleted."""

    def __init__(self) -> None:
        self._shell = shell = get_ipython()
        self._latest: CellStage | None = None
        self._by_cell: dict[str, CellStage] = {}
        publisher = shell.display_pub
        self._publish, publisher.publish = publisher.publish, self._route_display
        self._clear, publisher.clear_output = publisher.clear_output, self._route_clearing
        shell.events.register("pre_run_cell", self._before_a_cell)

    def stage(self) -> CellStage:
        if (live := live_stage.get()) and (not live.is_closed or _is_in_background(live)):
            return live
        if self._latest is None or self._latest.is_closed:  # a cell can clear its own output
            self._latest = _Cell(self._shell, self._publish).stage
            if identity := self._request().get("cellId"):
                self._by_cell[identity] = self._latest
        return self._latest

    def _before_a_cell(self, info: Any) -> None:
        self._latest, request = None, self._request()
        live_stage.set(None)
        for identity in (request.get("cellId"), *request.get("deletedCells", ())):
            if stage := self._by_cell.pop(identity, None):
                stage.close()

    def _request(self) -> Any:
        """What the page said of the cell that is running. A console names no cell."""
        kernel = getattr(self._shell, "kernel", None)
        return (kernel and kernel.get_parent().get("metadata")) or {}

    def _route_display(self, data: Bundle, metadata: Bundle | None = None, **options: Any) -> None:
        cell = _controlled.get()
        if cell and cell.is_running_again and not options.get("update"):
            cell.displays.replace(data, metadata)
        elif cell and cell.is_running() and not options.get("transient"):
            cell.displays.add(data, metadata)
        else:
            self._publish(data, metadata, **options)

    def _route_clearing(self, wait: bool = False) -> None:
        if (live := live_stage.get()) and live.has_widget and _is_in_background(live):
            live.clear_text()
            return
        if self._latest and not self._latest.is_drawing:
            self._latest.close()
        self._clear(wait)


def _is_in_background(stage: CellStage) -> bool:
    cell = _controlled.get()
    return stage.is_drawing or (cell is not None and cell.is_running_again)


class _Cell:
    def __init__(self, shell: Any, publish: Callable[..., None]) -> None:
        self.stage = CellStage(self)
        self.displays = Displays(publish, self.stage.write)
        self.is_running_again = False
        self._shell = shell
        self._run = shell.displayhook.exec_result  # None in a task that has outlived its cell

    def add_png(self, encoded: str, label: str) -> Callable[[str, str], None]:
        def content(encoded: str, label: str) -> Bundle:
            return {"image/png": encoded, "text/plain": label}

        output = display(content(encoded, label), raw=True, display_id=True)
        return lambda *png: output.update(content(*png), raw=True)

    def add_widget(self, make: Callable[[], Any]) -> Any:
        display(widget := make())
        return widget

    def dress(self, animation: Any) -> None:
        animation._ipython_display_ = lambda: None

    def on_control_read(self) -> None:
        """From here on, output goes where the next run can replace it."""
        live_stage.set(self.stage)
        divert_printing()
        if self.is_running():
            _controlled.set(self)
            self.displays.has_read_control = True
            if not self.is_running_again and not self._shell.displayhook.quiet():
                sys.displayhook = _display_value  # IPython puts the old one back after the cell

    def on_output_removed(self) -> None:
        self.stage.close()

    def is_running(self) -> bool:
        is_first_run = self.is_busy() and self._shell.displayhook.exec_result is self._run
        return is_first_run or self.is_running_again

    def is_busy(self) -> bool:
        return self._shell.displayhook.exec_result is not None

    async def run_again(self) -> None:
        """Not through the shell, which would count it as an input and print in the latest cell."""
        shell, written = self._shell, self._run.info.raw_cell
        name = shell.compile.cache(source := shell.transform_cell(written), raw_code=written)
        self.is_running_again = True
        self.displays.begin_run()
        with setting(live_stage, self.stage), setting(_controlled, self):
            try:
                _display_value(await eval_code_async(source, shell.user_ns, filename=name))
            except (Exception, SystemExit) as error:
                frames = error.__traceback__
                while frames and frames.tb_frame.f_code.co_filename != name:
                    frames = frames.tb_next
                traceback.print_exception(type(error), error, frames)
        self.displays.end_run()
        self.is_running_again = False


def _display_value(value: object) -> None:
    if value is not None:
        display(value)

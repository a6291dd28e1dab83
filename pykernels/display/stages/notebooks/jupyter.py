"""Cells of an IPython kernel, such as JupyterLite's."""

import ast
import inspect
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from IPython import get_ipython
from IPython.display import display

from ....scopes import setting
from .cell import CellStage
from .live import divert_printing, live_stage

_running_again: ContextVar[CellStage | None] = ContextVar("running_again", default=None)


class Jupyter:
    """Gives each run of a cell a stage, and closes it when that cell is run again or deleted."""

    def __init__(self) -> None:
        self._shell = shell = get_ipython()
        self._latest: CellStage | None = None
        self._by_cell: dict[str, CellStage] = {}
        shell.events.register("pre_run_cell", self._before_a_cell)
        _divert_displays(shell.display_pub)

    def stage(self) -> CellStage:
        live = live_stage.get()
        if live and (not live.is_closed or live.is_drawing or _running_again.get()):
            return live
        if self._latest is None or self._latest.is_closed:  # a cell can clear its own output
            self._latest = _Cell(self._shell).stage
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


class _Cell:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        run = shell.displayhook.exec_result
        self._source: str | None = run and run.info.raw_cell
        self.stage = CellStage(self)

    def add_png(self, encoded: str, label: str) -> Callable[[str, str], None]:
        def content(encoded: str, label: str) -> dict[str, str]:
            return {"image/png": encoded, "text/plain": label}

        output = display(content(encoded, label), raw=True, display_id=True)
        return lambda *png: output.update(content(*png), raw=True)

    def add_widget(self, make: Callable[[], Any]) -> Any:
        display(widget := make())
        return widget

    def dress(self, animation: Any) -> None:
        animation._ipython_display_ = lambda: None

    def on_control_read(self) -> None:
        # Only the widget's text can be replaced by the next run's.
        live_stage.set(self.stage)
        divert_printing()

    def on_output_removed(self) -> None:
        self.stage.close()

    def is_busy(self) -> bool:
        return self._shell.displayhook.exec_result is not None

    async def run_again(self) -> None:
        """Not through the shell, which would count it as an input and print in the latest cell."""
        if self._source is None:
            return
        shell, source = self._shell, self._shell.transform_cell(self._source)
        name = shell.compile.cache(source, raw_code=self._source)
        code = compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        divert_printing()
        with setting(live_stage, self.stage), setting(_running_again, self.stage):
            try:
                if inspect.iscoroutine(rest := eval(code, shell.user_global_ns, shell.user_ns)):
                    await rest
            except (Exception, SystemExit) as error:
                cell_frames = error.__traceback__ and error.__traceback__.tb_next
                traceback.print_exception(type(error), error, cell_frames)


def _divert_displays(publisher: Any) -> None:
    """What a cell displays while it runs again becomes text, or it would pile up in another."""
    plain = publisher.publish

    def publish(data: dict[str, Any], *more: Any, update: bool = False, **options: Any) -> None:
        if (stage := _running_again.get()) and not update:
            stage.write(f"{data.get('text/plain', '')}\n")
        else:
            plain(data, *more, update=update, **options)

    publisher.publish = publish

"""What each draw did, and how long it took."""

import contextlib
import math
from dataclasses import dataclass

from .backends.current import get_device
from .backends.timing import Timer
from .dtypes import Shape
from .schedule.draws import Draw, describe_work
from .schedule.observing import observers, observing


@dataclass(frozen=True)
class ProfiledDraw:
    operations: tuple[str, ...]
    input_shapes: tuple[Shape, ...]
    shape: Shape
    milliseconds: float
    input_bytes: int
    output_bytes: int
    glsl: str
    emulated: str | None  # the 64-bit dtype that it works on in software


class Profile:
    """The draws made inside a `with` block. Print it for a table, or read `draws`."""

    _timer: Timer

    def __init__(self) -> None:
        self._actions: list[Draw] = []
        self._running = contextlib.ExitStack()
        self.draws: list[ProfiledDraw] = []

    @property
    def milliseconds(self) -> float:
        return sum(draw.milliseconds for draw in self.draws)

    def __enter__(self) -> "Profile":
        return self._start(may_wait=False)

    def __exit__(self, *error: object) -> None:
        self._running.close()
        self._tabulate()

    async def __aenter__(self) -> "Profile":
        return self._start(may_wait=True)

    async def __aexit__(self, *error: object) -> None:
        self._running.close()
        await self._timer.finish()
        self._tabulate()

    def __repr__(self) -> str:
        if not self.draws:
            return "No draws. Work runs when it is read or passed to pk.eval."
        rows = [f"{'ms':>9}  {'MB in':>8}  {'MB out':>8}  {'shape':<20}  operations"]
        rows += [
            f"{draw.milliseconds:9.3f}  {draw.input_bytes / 1e6:8.2f}  "
            f"{draw.output_bytes / 1e6:8.2f}  {draw.shape!s:<20}  "
            f"{describe_work(draw.operations, draw.emulated)}"
            for draw in self.draws
        ]
        total = f"{self.milliseconds:9.3f}  in {len(self.draws)} draws, by {self._timer.method}"
        rows.append(total)
        if doubles := [draw.milliseconds for draw in self.draws if draw.emulated == "float64"]:
            rows.append(f"{sum(doubles):9.3f}  of it in float64; dtype=pk.float32 is faster")
        return "\n".join(rows)

    def _start(self, *, may_wait: bool) -> "Profile":
        if any(isinstance(getattr(each, "__self__", 0), Profile) for each in observers.get() or ()):
            raise RuntimeError("a profile is already running, and the GPU has only one timer")
        self._timer, self._actions = get_device().timer(may_wait=may_wait), []
        self._running.enter_context(observing(self._observe))
        return self

    def _observe(self, action: Draw, *bindings: object) -> contextlib.AbstractContextManager[None]:
        self._actions.append(action)
        return self._timer.timing()

    def _tabulate(self) -> None:
        self.draws = [
            ProfiledDraw(
                operations=action.operations,
                input_shapes=tuple(shape for shape, _ in action.inputs),
                shape=action.shape,
                milliseconds=milliseconds,
                input_bytes=sum(
                    math.prod(shape) * dtype.itemsize for shape, dtype in action.inputs
                ),
                output_bytes=math.prod(action.shape) * sum(t.itemsize for t in action.dtypes),
                glsl=action.compiled.source.readable_text,
                emulated=action.compiled.source.emulated,
            )
            for action, milliseconds in zip(self._actions, self._timer.milliseconds, strict=False)
        ]


def profile() -> Profile:
    """Record the draws of a `with` block.

    `async with` reads the GPU's own timer where the browser offers it. Plain `with` waits for
    each draw instead, which adds a round trip to each time.
    """
    return Profile()

"""Takes a block's threads from each barrier or warp operation to the next, for `simulate`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..custom import element
from ..custom.source import FunctionSource
from ..errors import KernelError
from .launching import Call
from .record import UndefinedValueError
from .sanitizer import Clock
from .threads import WARP, Meeting, Thread, running


class Waiting(NamedTuple):
    """A call at which, or within which, a thread may wait."""

    source: FunctionSource
    node: Any


class Block:
    def __init__(self, call: Call, clock: Clock, sites: Sequence[Waiting], number: int) -> None:
        self._name, self._clock, self._sites = call.translation.name, clock, sites
        self._launch = launch = call.configuration
        count, index = launch.threads.volume, launch.blocks.index_of(number)
        self._threads = [
            Thread(launch, number * count + k, launch.threads.index_of(k), index)
            for k in range(count)
        ]
        self._elements = {x: element.Element((), (), x.number, 0) for x in self._threads}
        self._runs: dict[Thread, Any] = {}
        self._waiting: dict[Thread, Meeting] = {}
        self._finished: list[Thread] = []  # those that came to the end, and did not return early

    def run(self, start: Callable[[], Any]) -> None:
        replies = dict.fromkeys(self._threads)
        while replies:
            for thread in sorted(replies, key=lambda thread: thread.number):
                self._advance(thread, start, replies[thread])
            replies = (self._meet_in_warps() or self._meet_at_barrier()) if self._waiting else {}

    def _advance(self, thread: Thread, start: Callable[[], Any], reply: Any) -> None:
        self._waiting.pop(thread, None)
        tokens = running.set(thread), element.current.set(self._elements[thread])
        try:
            if thread not in self._runs:
                self._runs[thread] = start()
            if hasattr(run := self._runs[thread], "send"):
                self._waiting[thread] = run.send(reply)
        except StopIteration as end:
            self._finished += [thread] * (not end.value)
        except Exception as error:
            error.add_note(f"{self._name} was running {self._launch.describe(thread.number)}")
            raise
        finally:
            running.reset(tokens[0])
            element.current.reset(tokens[1])

    def _meet_in_warps(self) -> dict[Thread, Any]:
        groups: dict[Any, dict[int, Thread]] = defaultdict(dict)
        for thread, meeting in self._waiting.items():
            if meeting.mask is not None:
                groups[thread.number - thread.lane, meeting.mask, *thread.calls][thread.lane] = (
                    thread
                )
        replies: dict[Thread, Any] = {}
        for members in groups.values():
            if not self._missing(next(iter(members.values()))):
                values = {lane: self._waiting[thread].value for lane, thread in members.items()}
                replies |= {thread: self._reply(thread, values) for thread in members.values()}
        return replies

    def _missing(self, thread: Thread) -> list[Thread]:
        """Those that it waits for, and that wait for something else."""
        mask, others = self._waiting[thread].mask, self._threads
        if mask is not None:
            first = thread.number - thread.lane - self._threads[0].number
            others = [x for x in self._threads[first : first + WARP] if mask >> x.lane & 1]
        place = (mask, thread.calls)
        return [
            x for x in others if x in self._waiting and (self._waiting[x].mask, x.calls) != place
        ]

    def _reply(self, thread: Thread, values: dict[int, Any]) -> Any:
        meeting = self._waiting[thread]
        who, line = self._launch.describe(thread.number), self._sites[thread.calls[-1]].node.lineno
        if not (meeting.mask or 0) >> thread.lane & 1:
            problem = f"is in lane {thread.lane}, which its own mask leaves out"
        else:
            try:
                return meeting.outcome(values)
            except KeyError as missing:
                problem = f"takes the value of lane {missing}, which does not make that call"
        raise UndefinedValueError(f"on line {line}, {who} {problem}", self._clock.record)

    def _meet_at_barrier(self) -> dict[Thread, Any]:
        in_warps = (x for x, meeting in self._waiting.items() if meeting.mask is not None)
        first = next(in_warps, None) or min(self._waiting, key=lambda thread: thread.number)
        if missing := self._missing(first) or self._finished:
            raise self._divergence(first, missing)
        self._clock.phase += 1
        votes = {thread.number: meeting.value for thread, meeting in self._waiting.items()}
        return dict.fromkeys(self._waiting, self._waiting[first].outcome(votes))

    def _divergence(self, thread: Thread, missing: list[Thread]) -> KernelError:
        def lines(of: Thread) -> str:
            return ", from ".join(f"line {self._sites[k].node.lineno}" for k in reversed(of.calls))

        other, describe = missing[0], self._launch.describe
        elsewhere = f"waits on {lines(other)}" if other in self._waiting else "runs to the end"
        source, node = self._sites[thread.calls[-1]]
        kind = "barrier" if self._waiting[thread].mask is None else "warp operation"
        return source.error(
            node,
            f"a divergent {kind}: {describe(thread.number)} waits on {lines(thread)}, but "
            f"{describe(other.number)} {elsewhere}. Move this call to where all of them reach it",
        )

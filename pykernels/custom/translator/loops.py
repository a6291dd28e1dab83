"""`for` and `while`, and the cap on how many passes one element's loops may make."""

import ast
import math
from collections.abc import Callable
from typing import NamedTuple

from ...primitives.core import MAX_SIZE
from . import library, sequences
from .arithmetic import binary, extreme, negation
from .calls import call_function
from .expressions import blaming, condition, evaluate, evaluate_all
from .frame import Block, Exit, Frame
from .values import (
    PRECEDENCE,
    Group,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    bounded,
    integer,
    leaves,
    literal,
    with_leaves,
)

# Loops that are known to make no more passes than this, nested ones multiplied, are not counted.
_FREE_PASSES = 256
_HAS_PASS_LEFT = "--pk_passesLeft >= 0"


class _Iteration(NamedTuple):
    """A counter runs from `start` to before `stop`, and gives each item."""

    start: Number
    stop: Number
    item: Callable[[Number], Value]


def write_while(frame: Frame, node: ast.While, write_body: Callable[[], None]) -> None:
    def write_pass() -> None:
        with frame.writing([]) as preparation:
            test = condition(frame, node.test)
        if preparation:
            frame.emit("while (true) {")
            frame.block.append(preparation)
            frame.emit(f"if ({negation(test).within()} || !({_HAS_PASS_LEFT})) break;")
        else:
            frame.emit(f"while ({test.within(PRECEDENCE['&&'])} && {_HAS_PASS_LEFT}) {{")
        write_body()

    frame.block.append(_settle(frame, node, math.inf, math.inf, write_pass))
    frame.emit("}")
    _count(frame, node)
    _note_uneven(frame, math.inf)
    is_endless = isinstance(node.test, ast.Constant) and node.test.value
    if is_endless and not _has_break(node):
        frame.is_reachable = False


def write_for(
    frame: Frame, node: ast.For, assign: Callable[[Value], None], write_body: Callable[[], None]
) -> None:
    start, stop, item = _iteration(frame, node.iter, node)
    counter = _counter(frame.temporary("i"), start, stop)
    passes = max(stop.high - start.low, 1)
    is_free = passes * frame.repeats <= _FREE_PASSES

    def write_pass() -> None:
        assign(item(counter))
        write_body()

    loops_before, returns_before = frame.counted_loops, len(frame.returns)
    length = passes if passes < MAX_SIZE // 2 else stop.ceiling[0] if stop.ceiling else ""
    body = _settle(frame, node, passes if is_free else math.inf, length, write_pass)
    leaves_helper = len(frame.returns) > returns_before and len(frame.unit.calling) > 1
    i, first, last = counter.code, start.within(), stop.within(PRECEDENCE["+"])
    charge = ""
    if is_free:
        frame.emit(f"for (int {i} = {first}; {i} < {last}; {i}++) {{")
    elif frame.counted_loops > loops_before or leaves_helper:
        frame.emit(f"for (int {i} = {first}; {i} < {last} && {_HAS_PASS_LEFT}; {i}++) {{")
    else:  # an innermost loop is charged once, so that the cap costs its passes nothing
        frame.emit(f"int {i} = {first}, {i}End = pk_loopEnd({first}, {last});")
        frame.emit(f"for (; {i} < {i}End; {i}++) {{")
        charge = f"pk_passesLeft -= {i} - {first} + int({i} < {last});"
    frame.block.append(body)
    frame.emit("}")
    if charge:
        frame.emit(charge)
    if not is_free:
        _count(frame, node)
    if _has_break(node) or len(frame.returns) > returns_before:
        _note_uneven(frame, passes)


def _note_uneven(frame: Frame, passes: float) -> None:
    if not frame.is_library:
        frame.unit.uneven_passes = max(frame.unit.uneven_passes, passes)


def _count(frame: Frame, node: ast.For | ast.While) -> None:
    frame.counted_loops += 1
    frame.unit.counted_loops.add((frame.source.filename, node.lineno, node.col_offset))


def _has_break(loop: ast.AST) -> bool:
    return any(
        isinstance(child, ast.Break)
        or (not isinstance(child, ast.For | ast.While) and _has_break(child))
        for child in ast.iter_child_nodes(loop)
    )


def _assigned_in(loop: ast.AST) -> set[str]:
    names = (node for node in ast.walk(loop) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _settle(
    frame: Frame,
    node: ast.For | ast.While,
    passes: float,
    length: float | str,
    write_pass: Callable[[], None],
) -> Block:
    """Translate a loop's pass until each variable ends it with the type that it began with."""
    if node.orelse:
        raise Unsupported("loops in kernels have no else; set a flag before the break")
    assigned = _assigned_in(node)
    head = frame.forgetting(frame.variables, assigned)
    entry = frame.exit()
    reads, returns, repeats = dict(frame.reads), list(frame.returns), frame.repeats
    frame.repeats *= passes
    frame.nest += (length,)
    frame.loops.add(frame.nest)
    exits: list[Exit]
    while True:
        frame.variables, frame.is_reachable = dict(head), True
        frame.loop_exits.append(exits := [])
        with frame.writing([]) as body:
            write_pass()
            if frame.is_reachable:
                exits.append(frame.exit())
        frame.loop_exits.pop()
        after = frame.joined([head, *(path.variables for path in exits)])
        after = frame.forgetting(after, assigned)
        # A variable that is new in the loop needs no second look, unless it took several types.
        new = [name for name in after if name not in head]
        if all(after[name] == head[name] for name in head) and not any(
            len(frame.storage.get(name, ())) > len(list(leaves(after[name]))) for name in new
        ):
            break
        head = after
        frame.returns = list(returns)
        frame.reads.clear()
        frame.reads.update(reads)
    frame.repeats, frame.nest = repeats, frame.nest[:-1]
    frame.arrive([entry, *exits], after)
    return body


def _counter(name: str, start: Number, stop: Number) -> Number:
    ceiling = stop.ceiling and (stop.ceiling[0], stop.ceiling[1] - 1)
    return bounded(Number("int", name, ceiling=ceiling), start.low, max(stop.high - 1, start.low))


def _held(frame: Frame, value: Value) -> Value:
    """A value that the loop's own assignments cannot change."""

    def hold(leaf: Number | LocalList | Input) -> Value:
        if isinstance(leaf, Number) and leaf.constant is not None:
            return literal(leaf.constant)
        is_size = isinstance(leaf, Number) and leaf.ceiling == (leaf.code, 0)
        return leaf if is_size else frame.copy(leaf)

    return with_leaves(value, map(hold, leaves(value)))


def _iteration(frame: Frame, node: ast.expr, loop: ast.For) -> _Iteration:
    with blaming(frame, node):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            callee = evaluate(frame, node.func)
            if callee == Static(range) and not node.keywords and node.args:
                return _range(frame, evaluate_all(frame, node.args))
            if isinstance(callee, Static) and callee.object in (enumerate, zip, reversed):
                return _combined(frame, callee, node, loop)
        value = evaluate(frame, node)
        if isinstance(value, LocalList):
            _check_unchanged(node, loop)
            value = frame.pin(value)
        else:
            value = _held(frame, value)
        return _Iteration(
            literal(0), sequences.length(value), lambda k: sequences.item(frame, value, k)
        )


def _check_unchanged(iterated: ast.expr, loop: ast.For) -> None:
    stores = (n for n in ast.walk(loop) if isinstance(getattr(n, "ctx", None), ast.Store))
    if ast.unparse(iterated) in (ast.unparse(getattr(node, "value", node)) for node in stores):
        raise Unsupported("this list changes as it is looped over; loop over range(len(...))")


def _range(frame: Frame, arguments: list[Value]) -> _Iteration:
    if len(arguments) > 3:
        raise Unsupported("range takes a start, a stop and a step")
    numbers = [integer(_held(frame, integer(x, "a range's bound")), "") for x in arguments]
    start, stop, *steps = numbers if len(numbers) > 1 else (literal(0), *numbers)
    (step,) = steps or [literal(1)]
    if step.constant == 0:
        raise Unsupported("a range's step cannot be 0")
    if step.constant == 1:
        return _Iteration(start, stop, lambda k: k)
    if all(x.constant is not None for x in numbers):
        count = literal(len(range(start.constant, stop.constant, step.constant)))
    else:
        count = frame.copy(integer(call_function(frame, library.range_length, numbers), ""))
    return _Iteration(
        literal(0), count, lambda k: binary(frame, start, "+", binary(frame, k, "*", step))
    )


def _combined(frame: Frame, callee: Value, node: ast.Call, loop: ast.For) -> _Iteration:
    keywords = [keyword.arg for keyword in node.keywords]
    is_zip = callee == Static(zip)
    if not node.args or (
        keywords != ["strict"] * len(keywords) if is_zip else keywords or node.args[1:]
    ):
        raise Unsupported("in a kernel, enumerate and reversed take one argument, and zip several")
    parts = [_iteration(frame, argument, loop) for argument in node.args]
    count, *others = (binary(frame, part.stop, "-", part.start) for part in parts)
    for other in others:
        count = extreme(frame, "min", count, other)
    count = frame.pin(count)

    def item(k: Number) -> Value:
        if callee == Static(reversed):
            k = binary(frame, binary(frame, count, "-", literal(1)), "-", k)
        items = [part.item(binary(frame, k, "+", part.start)) for part in parts]
        if callee == Static(reversed):
            return items[0]
        return Group((*items,) if is_zip else (k, *items))

    return _Iteration(literal(0), count, item)

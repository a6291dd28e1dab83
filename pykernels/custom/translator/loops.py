"""`for` and `while`, and the cap on how many passes one element's loops may make."""

import ast
import math
from collections.abc import Callable
from typing import NamedTuple

from ...primitives.core import MAX_SIZE
from ..faults import UNEVEN_ZIP, ZERO_STEP, endless_loop, too_many_passes
from . import checks, sequences
from .arithmetic import binary, negation
from .comparisons import extreme
from .expressions import blaming, condition, evaluate, evaluate_all
from .frame import Block, Exit, Frame, narrowable
from .proofs import CAP
from .terms import Carried, Facts, Loop, Term, fixed, shared
from .values import (
    INT_MAX,
    INT_MIN,
    PRECEDENCE,
    Group,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    bounded,
    call,
    convert,
    infix,
    is_open_int,
    leaves,
    literal,
    number,
    with_leaves,
)

# Loops that are known to make no more passes than this, nested ones multiplied, are not counted.
FREE_PASSES = 256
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
        frame.ledger.assume(test.claim)
        if preparation:
            frame.emit("while (true) {")
            frame.block.append(preparation)
            frame.emit(f"if ({negation(test).within()}{f' || !({has_pass})' * counts}) break;")
        else:
            frame.emit(f"while ({test.within(PRECEDENCE['&&'])}{f' && {has_pass}' * counts}) {{")
        write_body()

    counts, left = CAP in frame.unit.doubts, "pk_passesLeft"
    if counts and frame.unit.dialect:
        frame.emit(f"int {(left := frame.temporary('passesLeft'))} = {frame.unit.max_iterations};")
    has_pass = f"--{left} >= 0"
    body, exits = _settle(frame, node, None, math.inf, math.inf, write_pass)
    frame.block.append(body)
    frame.emit("}")
    _count(frame, node, left)
    _note_uneven(frame, math.inf)
    if isinstance(node.test, ast.Constant) and node.test.value:
        frame.is_reachable = _has_break(node)
        _learn_set(frame, [path.facts for path in exits if path.is_break], True)


def write_for(
    frame: Frame, node: ast.For, assign: Callable[[Value], None], write_body: Callable[[], None]
) -> None:
    start, stop, item = _iteration(frame, node.iter, node)
    counter = _counter(frame.temporary("i"), start, stop)
    ends = frame.term(start), frame.term(stop)
    counter = counter._replace(term=frame.ledger.choice("counter", *ends))
    passes = max(stop.high - start.low, 1)
    is_free = passes * (1 if frame.is_library else frame.repeats) <= FREE_PASSES
    is_free |= frame.unit.dialect is not None

    def write_pass() -> None:
        assign(item(counter))
        write_body()

    loops_before, returns_before = frame.counted_loops, len(frame.returns)
    length = passes if passes < MAX_SIZE // 2 else stop.ceiling[0] if stop.ceiling else ""
    if frame.unit.dialect and None in (start.constant, stop.constant):  # a bound would mislead
        length = stop.code if start.constant is not None and stop.ceiling else ""
    body, exits = _settle(frame, node, ends, passes if is_free else math.inf, length, write_pass)
    _learn_set(frame, [path.facts for path in exits], start.high < stop.low or ("<", *ends))
    leaves_helper = len(frame.returns) > returns_before and len(frame.unit.calling) > 1
    i, first, last = counter.code, start.within(), stop.within(PRECEDENCE["+"])
    charge = ""
    if is_free or CAP not in frame.unit.doubts:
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


def _count(frame: Frame, node: ast.For | ast.While, left: str = "pk_passesLeft") -> None:
    frame.counted_loops += 1
    frame.unit.counted_loops.add((frame.source.filename, node.lineno, node.col_offset))
    if CAP in frame.unit.doubts:
        explain = endless_loop if frame.unit.dialect else too_many_passes
        checks.report(frame, explain(frame.unit.max_iterations), Number("bool", f"{left} < 0"))


def _learn_set(frame: Frame, paths: list[Facts], condition: object) -> None:
    """The variables that every pass sets have values after the loop, on that condition."""
    for key, fact in shared(paths).items():
        if fact is True and frame.ledger.facts.get(key) is not True:
            frame.ledger.learn(key, condition)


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
    ends: tuple[Term, Term] | None,
    passes: float,
    length: float | str,
    write_pass: Callable[[], None],
) -> tuple[Block, list[Exit]]:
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
    outer_steps = frame.ledger.steps
    while True:
        frame.variables, frame.is_reachable = dict(head), True
        frame.ledger.steps, frame.ledger.facts = [], entry.facts
        carried = _carry(frame, entry, assigned)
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
    arrivals = {name: narrowable(value) for name, value in after.items()}
    frame.arrive(exits, arrivals)
    inner_steps, frame.ledger.steps = frame.ledger.steps, outer_steps
    frame.arrive([entry], arrivals)
    records = []
    for name, value in carried.items():
        assert value.term
        records.append(record := Carried(value.term, value.term.operands[0], [], []))
        for path in exits:
            last = path.variables[name]
            term = frame.term(last, path.facts) if isinstance(last, Number) else _anything()
            (record.leaving if path.is_break else record.continuing).append(term)
        frame.variables[name] = value
    may_repeat = not all(path.is_break for path in exits)
    outer_steps.append(Loop(ends, passes == math.inf, may_repeat, records, inner_steps))
    frame.ledger.facts = entry.facts
    for name, latest in after.items():  # in a nest, an earlier pass could have left anything there
        paths = [(path.variables[name], path.facts) for path in exits if name in path.variables]
        if name not in head and not frame.nest and is_open_int(latest):
            frame.variables[name] = frame.any_of(latest, [(literal(0), {}), *paths])  # 0 if unset
    return body, exits


def _carry(frame: Frame, entry: Exit, assigned: set[str]) -> dict[str, Number]:
    """Give a term to each int that one pass hands to the next."""
    carried = {}
    for name, value in frame.variables.items():
        if name in assigned and is_open_int(value):
            first = entry.variables.get(name)
            start = frame.term(first) if isinstance(first, Number) else _anything()
            carried[name] = value._replace(term=Term("carried", (start,)))
    frame.variables.update(carried)
    return carried


def _anything() -> Term:
    return fixed(INT_MIN, INT_MAX)


def _counter(name: str, start: Number, stop: Number) -> Number:
    ceiling = stop.ceiling and (stop.ceiling[0], stop.ceiling[1] - 1)
    return bounded(Number("int", name, ceiling=ceiling), start.low, max(stop.high - 1, start.low))


def _held(frame: Frame, value: Value) -> Value:
    """A value that the loop's own assignments cannot change."""

    def hold(leaf: Number | LocalList | Input) -> Value:
        if isinstance(leaf, Number) and leaf.constant is not None:
            return convert(literal(leaf.constant), leaf.type)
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
    numbers = [number(_held(frame, checks.signed(frame, x, "a range's bound"))) for x in arguments]
    start, stop, *steps = numbers if len(numbers) > 1 else (literal(0), *numbers)
    (step,) = steps or [literal(1)]
    if step.constant == 0:
        raise Unsupported("a range's step cannot be 0")
    if step.constant == 1:
        return _Iteration(start, stop, lambda k: k)
    checks.not_zero(frame, step, ZERO_STEP)
    terms = list(map(frame.term, numbers))
    if all(x.constant is not None for x in numbers):
        count = literal(min(max(-((start.constant - stop.constant) // step.constant), 0), INT_MAX))
    else:
        count = frame.copy(bounded(call("int", "pk_rangeLength", *numbers), 0, INT_MAX))
        count = count._replace(term=frame.ledger.derive("range length", *terms))

    def item(k: Number) -> Value:
        """It lies between the ends, even if the product wraps."""
        value = infix("int", start, "+", infix("int", k, "*", step))
        if step.low > 0:
            value = bounded(value, start.low, max(stop.high - 1, start.low))
        elif step.high < 0:
            value = bounded(value, min(stop.low + 1, start.high), start.high)
        return value._replace(term=frame.ledger.choice("range item", *terms))

    return _Iteration(literal(0), count, item)


def _check_even(frame: Frame, *counts: Number) -> None:
    a, b = (extreme(frame, "max", count, literal(0)) for count in counts)
    if checks.is_doubted(frame, UNEVEN_ZIP, frame.claim(a, "==", b)):
        checks.report(frame, UNEVEN_ZIP, infix("bool", a, "!=", b))


def _combined(frame: Frame, callee: Value, node: ast.Call, loop: ast.For) -> _Iteration:
    keywords = [keyword.arg for keyword in node.keywords]
    is_zip = callee == Static(zip)
    if not node.args or (
        keywords != ["strict"] * len(keywords) if is_zip else keywords or node.args[1:]
    ):
        raise Unsupported("in a kernel, enumerate and reversed take one argument, and zip several")
    parts = [_iteration(frame, argument, loop) for argument in node.args]
    count, *others = (binary(frame, part.stop, "-", part.start) for part in parts)
    is_strict = any(condition(frame, each.value).constant is not False for each in node.keywords)
    for other in others:
        if is_strict:
            _check_even(frame, count, other)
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

"""Writes statements as GLSL."""

import ast
from collections.abc import Sequence

from ...compiler.lexer import mentions
from ..faults import Fault
from . import checks, loops, sequences
from .arithmetic import negation
from .dialect import Cell
from .expressions import blaming, condition, evaluate, operate
from .frame import Frame
from .number_types import WEAK, spoken
from .terms import opposite
from .unit import MAX_VERSIONS, FewerAxes
from .values import (
    Group,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    common_type,
    describe,
    leaves,
    number,
    with_leaves,
)

_NO_OUTER_WRITES = "a kernel cannot change anything outside itself; return the value"
_NO_EXCEPTIONS = "kernels have no exceptions; return a value such as math.nan, or use assert"
_NO_DEFINITIONS = "kernels cannot define things; move this outside, and use it from here"
_ADVICE: dict[type[ast.AST], str] = {
    **dict.fromkeys([ast.Global, ast.Nonlocal], _NO_OUTER_WRITES),
    **dict.fromkeys([ast.Raise, ast.Try], _NO_EXCEPTIONS),
    **dict.fromkeys([ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom], _NO_DEFINITIONS),
    ast.Match: "kernels have no match; use if and elif",
}


def write_all(frame: Frame, nodes: Sequence[ast.stmt]) -> None:
    for node in nodes:
        if frame.is_reachable:
            with blaming(frame, node), frame.writing(frame.block, node.lineno):
                _count_version(frame, node)
                _write(frame, node)


def _count_version(frame: Frame, node: ast.stmt) -> None:
    frame.unit.versions[node] += not frame.is_library
    if frame.unit.versions[node] > MAX_VERSIONS:
        raise Unsupported(
            f"this would be translated more than {MAX_VERSIONS} times: once for each set of types "
            "and constant ints that reaches it; call its function from a loop, or give its "
            "variables one type from the start"
        )


def _write(frame: Frame, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            pass
        case ast.Expr():
            evaluate(frame, node.value)
        case ast.Assign():
            _assign_all(frame, node.targets, evaluate(frame, node.value))
        case ast.AnnAssign(value=ast.expr() as value):
            _assign_all(frame, [node.target], evaluate(frame, value))
        case ast.AugAssign():
            _update(frame, node)
        case ast.Assert():
            _write_assert(frame, node)
        case ast.If():
            _write_if(frame, node)
        case ast.While():
            loops.write_while(frame, node, lambda: write_all(frame, node.body))
        case ast.For():
            loops.write_for(
                frame,
                node,
                lambda item: _assign_all(frame, [node.target], item),
                lambda: write_all(frame, node.body),
            )
        case ast.Break() | ast.Continue():
            frame.loop_exits[-1].append(frame.exit(isinstance(node, ast.Break)))
            frame.emit("break;" if isinstance(node, ast.Break) else "continue;")
        case ast.Return():
            result = Static(None) if node.value is None else evaluate(frame, node.value)
            frame.write_return(result)
        case _:
            raise Unsupported(_ADVICE.get(type(node), "this is outside the kernel language"))


def _write_assert(frame: Frame, node: ast.Assert) -> None:
    test = condition(frame, node.test)
    is_plain = isinstance(node.msg, ast.Constant)
    fault = Fault(
        AssertionError, str(getattr(node.msg, "value", "")) if is_plain else "an assertion failed"
    )
    if not test.constant and checks.is_doubted(frame, fault, test.claim):
        checks.report(frame, fault, negation(test))


def _write_if(frame: Frame, node: ast.If) -> None:
    test = condition(frame, node.test)
    if test.constant is not None:
        write_all(frame, node.body if test.constant else node.orelse)
        return
    before, facts, exits = frame.variables, frame.ledger.facts, []
    frame.emit(f"if ({test.code}) {{")
    for branch in (node.body, node.orelse):
        if branch is node.orelse:
            frame.emit("} else {")
        frame.variables, frame.is_reachable = dict(before), True
        frame.ledger.facts = facts
        frame.ledger.assume(opposite(test.claim) if branch is node.orelse else test.claim)
        write_all(frame, branch)
        if frame.is_reachable:
            exits.append(frame.exit())
    frame.emit("}")
    frame.merge(exits)
    frame.ledger.facts = facts | frame.ledger.facts  # each arm may have narrowed one further


def _assign_all(frame: Frame, targets: Sequence[ast.expr], value: Value) -> None:
    if isinstance(value, LocalList) and all(isinstance(t, ast.Tuple | ast.List) for t in targets):
        value = Group(tuple(sequences.items(frame, value)))
    frame.check_unshared(value)
    if len(targets) > 1 or isinstance(value, Group) or not isinstance(targets[0], ast.Name):
        if len(targets) > 1 and any(isinstance(leaf, LocalList) for leaf in leaves(value)):
            raise Unsupported("one list cannot have two names; make a list for each")
        value = _safe_from(frame, targets, value)
    for target in targets:
        _assign(frame, target, value)


def _safe_from(frame: Frame, targets: Sequence[ast.expr], value: Value) -> Value:
    """Copy the parts of a value that assigning its other parts would change: a, b = b, a."""
    names = {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
    changing = {place for name in names for place in frame.storage.get(name, {}).values()}
    parts = (
        leaf if changing.isdisjoint(mentions(leaf.code)) else frame.copy(leaf)
        for leaf in leaves(value)
    )
    return with_leaves(value, parts)


def _assign(frame: Frame, target: ast.expr, value: Value) -> None:
    with blaming(frame, target):
        match target:
            case ast.Name():
                frame.bind(target.id, value)
            case ast.Tuple() | ast.List():
                items = _unpack(frame, value, len(target.elts))
                for part, item in zip(target.elts, items, strict=True):
                    _assign(frame, part, item)
            case ast.Subscript() if cell := _cell(frame, target):
                cell.store(number(value))
            case ast.Subscript():
                _set_item(frame, target, _list_index(frame, target), number(value))
            case ast.Starred():
                raise Unsupported("kernels have no starred targets; name each item")
            case _:
                raise Unsupported(
                    "attributes cannot be assigned; make a new vector, as in pk.vec3(0, v.y, v.z)"
                )


def _unpack(frame: Frame, value: Value, count: int) -> Sequence[Value]:
    items = sequences.items(frame, value)
    if len(items) != count and getattr(value, "is_index", False):
        if len(items) == count + 1 and frame.unit.may_drop_axis:
            raise FewerAxes
        raise Unsupported(
            f"pk.index() gives {len(items)} here, one for each axis of the output, but this takes "
            f"{count}; pass the shape= that you mean"
        )
    if len(items) != count:
        raise Unsupported(f"{count} names cannot unpack {len(items)} items")
    return items


def _update(frame: Frame, node: ast.AugAssign) -> None:
    target = node.target
    if not isinstance(target, ast.Subscript):
        result = operate(frame, evaluate(frame, target), node.op, evaluate(frame, node.value))
        frame.note_type(node, result)
        _assign(frame, target, result)
        return
    with blaming(frame, target):
        cell = _cell(frame, target)
        index = cell.index if cell else frame.pin(_list_index(frame, target))
    before = cell.load() if cell else sequences.item(frame, evaluate(frame, target.value), index)
    frame.note_type(target, before)
    result = operate(frame, before, node.op, evaluate(frame, node.value))
    frame.note_type(node, result)
    if cell:
        cell.store(result)
    else:
        _set_item(frame, target, index, result)


def _cell(frame: Frame, target: ast.Subscript) -> Cell | None:
    """The element of an array that is assigned to, in a dialect that allows it."""
    if frame.unit.dialect and isinstance(array := evaluate(frame, target.value), Input):
        return frame.unit.dialect.cell(frame, array, evaluate(frame, target.slice))
    return None


def _list_index(frame: Frame, target: ast.Subscript) -> Number:
    container = evaluate(frame, target.value)
    if isinstance(container, Input):
        raise Unsupported(
            "a kernel cannot write to an array; it returns the value of its own element, so "
            "return the value instead"
        )
    if not isinstance(container, LocalList) or not isinstance(target.value, ast.Name):
        raise Unsupported(
            f"only a local list of numbers can be assigned to, by its name, and this is "
            f"{describe(container)}; make one with [0.0] * 8 or list(...)"
        )
    return sequences.place(frame, evaluate(frame, target.slice), sequences.length(container))


def _set_item(frame: Frame, target: ast.Subscript, index: Number, value: Number) -> None:
    assert isinstance(target.value, ast.Name)
    name = target.value.id
    held = frame.variables[name]
    assert isinstance(held, LocalList)
    element = common_type(held.element, value.type)
    if held.code in frame.borrowed and (held.element, element) == (WEAK, "float"):
        element = WEAK  # which holds it as well
    if element != held.element:
        if held.code in frame.borrowed:
            raise Unsupported(
                f"the caller's list holds {spoken(held.element)}s, not {spoken(element)}s; make it "
                "of that type, as in [0.0] * n or [pk.float64(0)] * n"
            )
        wider = frame.variable_for(name, held._replace(element=element))
        frame.store(wider, held)
        frame.variables[name] = held = wider
        assert isinstance(held, LocalList)
    frame.emit(f"{held.code}[{index.code}] = {frame.stored_as(value, element).code};")

"""Writes a Python function as a GLSL function, once for each set of argument types."""

import inspect
from collections.abc import Iterable, Iterator
from types import FunctionType

from ...compiler.lexer import mentions
from ..lines import function_mark, line_mark
from .expressions import blaming
from .frame import Block, Frame, is_library, join_keeping_facts
from .number_types import REALS
from .statements import write_all
from .terms import Summary, placeholder
from .unit import MAX_INLINED_NAMES, Function, Unit
from .values import (
    INT_MIN,
    Input,
    LocalList,
    Number,
    Static,
    Unsupported,
    Value,
    leaves,
    open_ints,
    renamed,
    with_leaves,
    with_terms,
)

_NAME = "pk_unnamed"


def define(unit: Unit, function: FunctionType, arguments: dict[str, Value]) -> Function:
    if any(frame.function is function for frame in unit.calling):
        raise Unsupported(
            f"{function.__name__} calls itself, and kernels have no recursion; write a loop, with "
            "a local list as its stack if it needs one"
        )
    if function.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        raise Unsupported(f"{function.__name__} takes *args or **kwargs; name each parameter")
    types = {
        name: with_leaves(value, map(_generalized, leaves(value)))
        for name, value in arguments.items()
    }
    # A check in the library is reported at the user's call, so each call has a version.
    caller = (
        unit.users_frame().node if unit.doubts and unit.calling and is_library(function) else None
    )
    if (key := (function, caller, *types.values())) not in unit.functions:
        unit.calling.append(frame := Frame(unit, function))
        unit.functions[key] = _translate(frame, types)
        unit.calling.pop()
    return unit.functions[key]


def _generalized(leaf: Number | LocalList | Input) -> Value:
    """Keep only the facts that matter most, so that few versions of a function are written."""
    if not isinstance(leaf, Number):
        return leaf._replace(code="")
    if leaf.constant is not None and leaf.type not in REALS:
        return renamed(leaf, "")
    axis, excess = leaf.ceiling or ("", 1)
    return Number(
        leaf.type,
        low=INT_MIN if leaf.low < 0 else min(leaf.low, 1),
        ceiling=(axis, max(excess, -1)) if excess <= 0 else None,
        is_sum=leaf.is_sum,
        is_index=leaf.is_index,
    )


def _translate(frame: Frame, arguments: dict[str, Value]) -> Function:
    source, unit = frame.source, frame.unit
    parameters = _bind_parameters(frame, arguments)
    received = [frame.term(x) for value in frame.variables.values() for x in open_ints(value)]
    write_all(frame, source.tree.body)
    if frame.is_reachable:
        frame.line = source.tree.body[-1].lineno
        frame.write_return(Static(None))
    result = _finish_returns(frame)
    returned = frame.any_of(result, [(value, path.facts) for value, path in frame.returns])
    summary = Summary(received, frame.ledger.steps, list(map(frame.term, open_ints(returned))))
    if not frame.is_library:
        unit.types.append((source.filename, frame.types))

    outputs = [] if isinstance(result, Number) else list(leaves(result))
    declared = [f"{'inout ' * isinstance(p, LocalList)}{p.type} {p.code}" for p in parameters]
    declared += [f"out {leaf.type} {leaf.code}" for leaf in outputs]
    kind = result.type if isinstance(result, Number) else "void"
    header = f"{kind} {_NAME}({', '.join(declared)}) {{"
    if not frame.is_library:
        mark = function_mark(source.name, source.filename)
        header = f"{mark}\n{header}{line_mark(source.tree.lineno)}"
    body = _rendered(frame)
    if kind != "void" and not body[-1].startswith("  return"):
        body.append(f"  return {kind}(0);")  # reached only past the cap on loops
    locals_ = _declare_locals(frame, body, {parameter.code for parameter in parameters})
    text = "\n".join([header, *locals_, *body, "}"])

    if text not in unit.bodies:
        unit.bodies[text] = name = unit.names.take(source.name, "py")
        unit.definitions[name] = text.replace(_NAME, name, 1)
        if (size := unit.inlined_size(name)) > MAX_INLINED_NAMES:
            with blaming(frame, source.tree):
                raise Unsupported(
                    f"{source.name} is too large to compile: a GPU's compiler writes out every "
                    f"call, which makes it {size:,} names long, and the limit is "
                    f"{MAX_INLINED_NAMES:,}; call a helper from a loop rather than from many places"
                )
    has_loops = frame.counted_loops > 0
    return Function(
        unit.bodies[text], result, frame.has_effects, has_loops, frame.reads, frame.loops, summary
    )


def _bind_parameters(frame: Frame, arguments: dict[str, Value]) -> list[Number | LocalList | Input]:
    """A list is the caller's own, so it never shares a variable with one that is made here."""
    parameters = []
    for name, value in arguments.items():
        parts = [
            renamed(leaf, frame.names.take(name)) if isinstance(leaf, LocalList) else leaf
            for leaf in leaves(frame.variable_for(name, value))
        ]
        frame.borrowed.update(part.code for part in parts if isinstance(part, LocalList))
        terms = (placeholder() for _ in open_ints(value))
        frame.variables[name] = with_terms(with_leaves(value, iter(parts)), terms)
        frame.mark_set(name)
        parameters += parts
    return parameters


def _finish_returns(frame: Frame) -> Value:
    """Now that the result's type is known, fill in each return."""
    if not frame.returns:
        with blaming(frame, frame.source.tree):
            raise Unsupported(f"{frame.source.name} never returns; give its loop a way out")
    result = join_keeping_facts([value for value, _ in frame.returns])
    outputs = (renamed(leaf, f"result{k}") for k, leaf in enumerate(leaves(result)))
    result = with_leaves(result, outputs)
    for value, path in frame.returns:
        with frame.back_on(path.block, path.facts, path.line):
            if isinstance(result, Number) and isinstance(value, Number):
                frame.emit(f"return {frame.converted(value, result)};")
            else:
                frame.store(result, value)
                frame.emit("return;")
    return result


def _declare_locals(frame: Frame, body: list[str], parameters: set[str]) -> list[str]:
    """Python's variables last for the whole function, so they are declared at its top."""
    used = set(mentions("\n".join(body))) - parameters
    by_type: dict[str, list[str]] = {}
    for places in frame.storage.values():
        for (_, type), variable in places.items():
            if variable in used:
                by_type.setdefault(type, []).append(variable)
    declared = [f"  {type} {', '.join(variables)};" for type, variables in by_type.items()]
    return declared + [f"  bool {flag} = false;" for flag in frame.flags.values()]


def _rendered(frame: Frame) -> list[str]:
    rendered, depth = [], 1
    for text, line in _with_chains(_flatten(frame.block)):
        depth -= text.startswith("}")
        is_marked = not frame.is_library and text not in ("}", "} else {")
        rendered.append("  " * depth + text + (line_mark(line) if is_marked else ""))
        depth += text.endswith("{")
    return rendered


def _with_chains(body: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """Without empty `else` arms, and with `else if` where it fits, since nesting is limited."""
    kept: list[tuple[str, int]] = []
    starts: list[int] = []  # of the statements that are open
    closed = 0  # the start of the last that ended
    for text, line in body:
        if text == "}":
            inner, closed = closed, starts.pop()
            if kept[-1][0] == "} else {":
                kept.pop()
            elif inner > closed and kept[inner - 1][0] == "} else {" and kept[-1][0] == "}":
                opening, line_of_test = kept[inner]
                if opening.startswith("if "):
                    kept[inner - 1 : inner + 1] = [(f"}} else {opening}", line_of_test)]
                    continue
        elif text.endswith("{") and not text.startswith("}"):
            starts.append(len(kept))
        kept.append((text, line))
    return kept


def _flatten(block: Block) -> Iterator[tuple[str, int]]:
    for item in block:
        if isinstance(item, list):
            yield from _flatten(item)
        else:
            yield item

"""Lets threads that have left go on to the barriers, as WGSL demands, with no effect on anything.

`pk_isLive` guards every write, atomic, vote and check. A thread clears it in place of a `return`
that a barrier follows. Where warps exchange through barriers, it is also clear in a branch that the
thread runs only to keep the others company.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..compiler import tree
from ..compiler.glsl import expression, print_glsl
from ..compiler.parser import parse
from ..compiler.tree import Function, Shader, Statement, Variable
from ..compiler.types import BOOL
from ..compiler.uniformity import Divergence, Place, Uniformity, outer_variables_written
from ..compiler.walk import replaced, walk, with_parts
from ..custom.lines import marked_file, marked_line
from ..custom.translator.translation import Translation
from ..errors import KernelError
from .dialect import dialect_of

_EXCHANGES = ("pk_shuffle", "pk_ballot")


def has_divergence(text: str) -> bool:
    return bool(Uniformity(parse(text)).divergences)


def with_masks(text: str, translation: Translation) -> str:
    """A shader that WGSL accepts. It must define `pk_countVotes`, which this may call."""
    serials, has_guards = itertools.count(1), False
    while True:
        found = Uniformity(shader := parse(text))
        if found.divergences:
            changes = _remedies(shader, found.divergences, translation, serials)
        elif not has_guards:
            changes, has_guards = _loop_guards(shader, found), True
        else:
            return print_glsl(shader)
        functions = {f.signature: f for f in shader.definitions if isinstance(f, Function)}
        changed = shader.with_functions(lambda function: _changed(function, changes))  # noqa: B023
        text = print_glsl(changed._replace(reached=functions))


_Changes = Mapping[Statement, Callable[[Statement], Statement]]


def _changed(node: Statement, changes: _Changes) -> Any:
    made = with_parts(node, lambda same: same, lambda body: [_changed(x, changes) for x in body])
    return changes[node](made) if node in changes else made


def _code(text: str) -> Statement:
    """The tree is printed and parsed again, so a literal can carry any text."""
    return tree.Evaluate(tree.Literal(text, BOOL, None))


def _when(condition: str, *body: Statement) -> Statement:
    return tree.If([tree.Branch(tree.Literal(condition, BOOL, None), list(body), "")])


def _remedies(
    shader: Shader, divergences: list[Divergence], translation: Translation, serials: Iterator[int]
) -> _Changes:
    """Returns come first, since what follows one only seems to vary."""

    def is_exit(function: Function, node: object) -> bool:
        is_return = isinstance(node, tree.Jump) and node.keyword == "return"
        return is_return and function.signature.name == translation.entry

    if exits := [each.cause.statement for each in divergences if is_exit(*each.cause)]:
        return dict.fromkeys(exits, _masked_exit)
    for each in divergences:
        if not _is_exchange(each) or not isinstance(each.cause.statement, tree.If):
            raise _refusal(each, translation)
    function, branch = divergences[0].cause
    if exits := [x for x in walk(branch) if isinstance(x, tree.Jump) and is_exit(function, x)]:
        return dict.fromkeys(exits, _masked_exit)
    if _jumps_out(branch):
        raise _refusal(divergences[0], translation)
    declared = (node.variable for node in shader.definitions if isinstance(node, tree.Declaration))
    state = [each for each in declared if each.storage == "global" and not each.type.is_array]
    return {branch: lambda node: _run_by_all(node, state, serials)}


def _masked_exit(jump: Statement) -> Statement:
    return replaced(_code("pk_isLive = false"), beside=jump.beside)


def _is_exchange(divergence: Divergence) -> bool:
    return divergence.calls[-1].function.signature.name in _EXCHANGES


def _jumps_out(branch: Statement) -> bool:
    loops = [node for node in walk(branch) if isinstance(node, tree.Loop)]
    jumps = (node for node in walk(branch) if isinstance(node, tree.Jump))
    return any(jump.keyword == "return" or jump not in walk(loops) for jump in jumps)


def _run_by_all(node: Statement, state: list[Variable], serials: Iterator[int]) -> Statement:
    """Every thread runs each arm, and one that should not have takes its variables back."""
    assert isinstance(node, tree.If)
    (condition, body, _), *others = node.branches
    assert condition
    taken = f"pk_isTaken{next(serials)}"
    rest: list[Statement] = []
    if others:
        rest = [tree.If(others)] if others[0].condition else others[0].body
    made = [_code(f"bool {taken} = {expression(condition)}")]
    for is_own, arm in ((taken, body), (f"!{taken}", rest)):
        if arm:
            changing = dict.fromkeys([*state, *outer_variables_written(arm)])
            copies = {variable: f"pk_kept{next(serials)}" for variable in changing}
            made += [_code(f"{x.type} {copy} = {x.name}") for x, copy in copies.items()]
            made += [_code(f"pk_isLive = pk_isLive && {is_own}"), tree.Block(arm)]
            made.append(
                _when(f"!({is_own})", *(_code(f"{x.name} = {c}") for x, c in copies.items()))
            )
    return tree.Block(made)


def _loop_guards(shader: Shader, found: Uniformity) -> _Changes:
    """A thread that has left computes nonsense, which must not keep it in a loop."""
    changes: dict[Statement, Callable[[Statement], Statement]] = {}
    for function in filter(_file_of, shader.reached.values()):
        for node in walk(function):
            if isinstance(node, tree.Loop) and node in found.uneven_loops:
                changes[node] = _left_unless("pk_isLive")
            elif isinstance(node, tree.Loop) and not node.step and any(map(_is_mask, walk(node))):
                changes[node] = _left_unless("pk_countVotes(true) > 0")
    return changes


def _is_mask(node: object) -> bool:
    is_cleared = isinstance(node, tree.Assignment) and isinstance(node.source, tree.Literal)
    return is_cleared and expression(node.target) == "pk_isLive"  # type: ignore[attr-defined]


def _left_unless(test: str) -> Callable[[Statement], Statement]:
    def change(loop: Statement) -> Statement:
        assert isinstance(loop, tree.Loop)
        return replaced(loop, body=[_when(f"!({test})", tree.Jump("break")), *loop.body])

    return change


def _file_of(function: Function) -> str:
    """Empty unless the user wrote it."""
    return marked_file(function.above)


def _line_of(place: Place) -> tuple[str, int]:
    node = place.statement
    mark = node.branches[0].beside if isinstance(node, tree.If) else node.beside
    return _file_of(place.function), marked_line(mark)


def _refusal(divergence: Divergence, translation: Translation) -> KernelError:
    call = next(place for place in reversed(divergence.calls) if _file_of(place.function))
    source, node = dialect_of(translation).meetings[_line_of(call)]
    parting = divergence.cause.statement
    kind = getattr(parting, "keyword", "loop" if isinstance(parting, tree.Loop) else "branch")
    subject = "a barrier"
    if _is_exchange(divergence):
        subject = "a warp operation, on a device without subgroups of 32,"
    return source.error(
        node,  # type: ignore[arg-type]
        f"{subject} must be reached by all threads of a block alike, but the {kind} on line "
        f"{_line_of(divergence.cause)[1]} may differ between them: it depends on the thread, or on "
        "memory that the kernel writes. Move this call out of it, and put the work under an `if` "
        "of its own; or have the block agree, with cuda.syncthreads_or(test)",
    )

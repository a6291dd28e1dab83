"""Finds the barriers that some of a workgroup's invocations might not reach.

WGSL refuses such a shader, and by then it is too late to say why. This follows WGSL's own analysis,
and is nowhere more lenient. It takes the statements that Python kernels become, so no `switch`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import tree
from .builtins import ATOMIC_FUNCTIONS, COLLECTIVE_FUNCTIONS
from .tree import Expression, Function, Shader, Statement, Variable
from .walk import Node, parts_of, walk

_BARRIERS = ("barrier", "storageBarrier", "workgroupUniformLoad")
_UNIFORM_BUILTINS = ("gl_WorkGroupID", "gl_NumWorkGroups")


class Place(NamedTuple):
    function: Function
    statement: Statement


class Divergence(NamedTuple):
    """`cause` is the outermost branch, loop or jump that parts the invocations."""

    cause: Place
    calls: tuple[Place, ...]  # from `main` down to the barrier


class Uniformity:
    """What may differ between the invocations of a shader's workgroup."""

    def __init__(self, shader: Shader) -> None:
        self.divergences: list[Divergence] = []
        self.uneven_loops: set[Statement] = set()
        self._functions = shader.reached
        self._known: dict[object, tuple[bool, set[Variable]]] = {}
        self._calls: list[Place] = []
        self._run(next(reversed(shader.reached.values())), frozenset(), None)

    def _run(
        self, function: Function, given: frozenset[Variable], cause: Place | None
    ) -> tuple[bool, set[Variable]]:
        """Whether its result varies, and which of its variables do as it ends."""
        if (key := (function, given, cause)) not in self._known:
            self._calls.append(Place(function, function))
            flow, varying = _Flow(self, function), set(given)
            flow.body(function.body, varying, cause)
            self._known[key] = flow.result_varies, varying | flow.at_jumps[0]
            self._calls.pop()
        return self._known[key]


class _Flow:
    """One call. `varying` holds the variables that differ. `cause` is None while all go alike."""

    def __init__(self, whole: Uniformity, function: Function) -> None:
        self._whole, self._function = whole, function
        self._escapes: list[tree.Jump] = []  # that only some take, and that still keep them apart
        self.at_jumps: list[set[Variable]] = [set()]  # out of the function, and then of each loop
        self.result_varies = False

    def body(self, body: Sequence[Statement], varying: set[Variable], cause: Place | None) -> None:
        start = len(self._escapes)
        for node in body:
            self._whole._calls[-1] = Place(self._function, node)
            self._statement(node, varying, cause)
            cause = cause or self._first_escape(start)

    def _first_escape(self, start: int) -> Place | None:
        return Place(self._function, self._escapes[start]) if self._escapes[start:] else None

    def _statement(self, node: Statement, varying: set[Variable], cause: Place | None) -> None:
        match node:
            case tree.Declaration():
                varies = self._varies(node.initial, varying, cause) or bool(cause)
                (varying.add if varies else varying.discard)(node.variable)
            case tree.Evaluate():
                self._varies(node.expression, varying, cause)
            case tree.Block():
                self.body(node.body, varying, cause)
            case tree.If():
                self._branch(node, varying, cause)
            case tree.Loop():
                self._loop(node, varying, cause)
            case tree.Jump():
                is_return = node.keyword == "return"
                varies = self._varies(node.result, varying, cause)
                self.result_varies |= is_return and (varies or bool(cause))
                self.at_jumps[0 if is_return else -1] |= varying
                self._escapes += [node] * bool(cause)
            case _:
                raise NotImplementedError(type(node).__name__)

    def _branch(self, node: tree.If, varying: set[Variable], cause: Place | None) -> None:
        after: set[Variable] = set()
        for condition, body, _ in node.branches:
            if self._varies(condition, varying, cause):
                cause = cause or Place(self._function, node)
            self.body(body, own := set(varying), cause)
            after |= own
        if node.branches[-1].condition is None:
            varying.clear()
        varying |= after

    def _loop(self, node: tree.Loop, varying: set[Variable], cause: Place | None) -> None:
        self.body(node.start, varying, cause)
        start, before = len(self._escapes), None
        while before != (before := (len(varying), cause)):
            if self._varies(node.condition, varying, cause):
                cause = cause or Place(self._function, node)
            self.at_jumps.append(set())
            self.body(node.body, own := set(varying), cause)
            varying |= own | self.at_jumps.pop()
            cause = cause or self._first_escape(start)
            self._varies(node.step, varying, cause)
        self._escapes[start:] = [jump for jump in self._escapes[start:] if jump.keyword == "return"]
        if cause:
            self._whole.uneven_loops.add(node)

    def _varies(self, node: Expression | None, varying: set[Variable], cause: Place | None) -> bool:
        if node is None or not node.traits:
            return False
        here = self._whole._calls[-1]
        match node:
            case tree.Name():
                return node.variable in varying or _is_never_uniform(node.variable)
            case tree.Binary():
                links = node.chain()
                varies = self._varies(links[0].left, varying, cause)
                for link in links:
                    may_skip = varies and link.operator in ("&&", "||")
                    varies |= self._varies(
                        link.right, varying, cause or here if may_skip else cause
                    )
                return varies
            case tree.Conditional():
                varies = self._varies(node.condition, varying, cause)
                cause = cause or here if varies else cause
                arms = [self._varies(arm, varying, cause) for arm in (node.then, node.otherwise)]
                return varies or any(arms)
            case tree.Assignment(operator="", target=tree.Name() as target):
                varies = self._varies(node.source, varying, cause) or bool(cause)
                (varying.add if varies else varying.discard)(target.variable)
                return varies
            case tree.Call() if node.signature.overload is not None:
                return self._call(node, varying, cause)
        varies = any([self._varies(part, varying, cause) for part in parts_of(node)])  # noqa: C419
        if varies or cause:
            varying.update(_written_by(node))
        if not isinstance(node, tree.Call):
            return varies
        if (name := node.signature.name) in _BARRIERS:
            if cause:
                self._whole.divergences.append(Divergence(cause, tuple(self._whole._calls)))
            return False
        return varies or name in ATOMIC_FUNCTIONS or name in COLLECTIVE_FUNCTIONS

    def _call(self, node: tree.Call, varying: set[Variable], cause: Place | None) -> bool:
        callee = self._whole._functions[node.signature]
        pairs = list(zip(callee.parameters, node.arguments, strict=True))
        given = frozenset(name for name, value in pairs if self._varies(value, varying, cause))
        varies, at_end = self._whole._run(callee, given, cause)
        varying.update(
            _root(value) for name, value in pairs if name.storage != "in" and name in at_end
        )
        return varies


def _is_never_uniform(variable: Variable) -> bool:
    if variable.storage == "builtin":
        return variable.name not in _UNIFORM_BUILTINS
    return variable.storage in ("global", "shared", "buffer") and not variable.is_readonly


def _root(target: Expression) -> Variable:
    while isinstance(target, tree.Index | tree.Field | tree.Swizzle):
        target = target.base
    assert isinstance(target, tree.Name)
    return target.variable


def _written_by(node: Node) -> Iterator[Variable]:
    if isinstance(node, tree.Assignment | tree.Increment):
        yield _root(node.target)
    elif isinstance(node, tree.Call):
        pairs = zip(node.signature.directions, node.arguments, strict=True)
        yield from (_root(argument) for direction, argument in pairs if direction != "in")


def outer_variables_written(body: list[Statement]) -> list[Variable]:
    """Those that some statements write to themselves, and do not declare."""
    nodes = list(walk(body))
    own = {node.variable for node in nodes if isinstance(node, tree.Declaration)}
    written = (variable for node in nodes for variable in _written_by(node))
    return [variable for variable in dict.fromkeys(written) if variable not in own]

"""Works around two faults of SwiftShader.

Its compiler searches every path through a loop's body, so each two-armed branch there doubles its
time and memory: 20 take a second, and 30 never finish. The search drops the paths that reach a
block which it has already seen. So a shorter way around a branch, though never taken, ends the
doubling. The test for that way is the same in all invocations, so barriers may stand behind it.

Under WebGL it also gives wrong results for a `do` loop that holds a `break`.
"""

import contextlib
import functools
import itertools

from ..compiler import rules, tree
from ..compiler.builtins import FRAGMENT_VARIABLES
from ..compiler.errors import Mistake
from ..compiler.tree import Expression, Function, Shader, Signature, Statement, Variable
from ..compiler.types import BOOL, VOID
from ..compiler.walk import Node, replaced, rewritten, walk, with_parts
from .source import FIRST_GROUP_UNIFORM

_MOST_BRANCHES = 14  # in a loop, with its calls written out
_FEW_BRANCHES = 5


def with_bypasses(shader: Shader) -> Shader:
    """The same program, in a form that compiles in reasonable time."""
    is_compute = shader.version == 310
    inlined: dict[Signature, int] = {}
    most = 0
    for signature, function in shader.reached.items():
        totals = [
            own + sum(inlined[callee] for callee in calls)
            for own, calls in _census(function, is_compute)
        ]
        inlined[signature], most = totals[0], max([most, *totals[1:]])
    if most <= _MOST_BRANCHES:
        return shader
    declared = (node.variable for node in shader.definitions if isinstance(node, tree.Declaration))
    positive = FRAGMENT_VARIABLES["gl_FragCoord"]
    if is_compute:
        positive = next(variable for variable in declared if variable.name == FIRST_GROUP_UNIFORM)
    return shader.with_functions(lambda function: _bypassed(function, positive))


def without_do_loops(shader: Shader) -> Shader:
    """The same program, with a `for` in the place of each `do`."""
    return shader.with_functions(_without_do_loops)


@functools.lru_cache(maxsize=1024)
def _census(function: Function, is_compute: bool) -> list[tuple[int, list[Signature]]]:
    """The branches and the calls in a function, and then in each of its loops."""
    loops = [node for node in walk(function) if isinstance(node, tree.Loop | tree.DoWhile)]
    counts = []
    for root in (function, *loops):
        nodes = list(walk(root))
        called = (node.signature for node in nodes if isinstance(node, tree.Call))
        branches = sum(_forks(node, is_compute) for node in nodes)
        branches += max(sum(map(_is_return, nodes)) - 1, 0)
        counts.append((branches, [callee for callee in called if callee.overload is not None]))
    return counts


def _is_return(node: Node) -> bool:
    return isinstance(node, tree.Jump) and node.keyword == "return"


def _forks(node: Node, is_compute: bool) -> int:
    """How many more ways than one lead through it. An `if` alone is its own bypass."""
    if isinstance(node, tree.If):
        return len(node.branches) - 1
    if isinstance(node, tree.Switch):
        return len(node.cases)
    if isinstance(node, tree.Conditional):  # a choice between plain values becomes a select
        return bool(node.traits) and not (_is_plain(node.then) and _is_plain(node.otherwise))
    # WGSL's compiler gives a short circuit a second arm.
    if isinstance(node, tree.Binary) and node.operator in ("&&", "||"):
        return is_compute and not _is_plain(node.right)
    return 0


def _is_plain(node: Expression) -> bool:
    while isinstance(node, tree.Swizzle | tree.Field):
        node = node.base
    return isinstance(node, tree.Name) or not node.traits


@functools.lru_cache(maxsize=1024)
def _bypassed(function: Function, positive: Variable) -> Function:
    """Each bypass costs time, so one serves a whole function if it has few branches."""
    bypasses = _Bypasses(positive)
    if not (branches := _census(function, bypasses.is_compute)[0][0]):
        return function
    body = bypasses.within(function.body) if branches > _FEW_BRANCHES else function.body
    body = [bypasses.around(body)]
    if function.signature.result is not VOID:
        # Two returns are two arms, and equally long ones if the body's choices become selects.
        body = [bypasses.around(body)]
        unset = Variable("pk_unset", function.signature.result, "local")
        body += [tree.Declaration(unset, None), tree.Jump("return", tree.Name(unset))]
    return replaced(function, body=body)


class _Bypasses:
    def __init__(self, positive: Variable) -> None:
        self.is_compute = positive.storage == "uniform"
        number = tree.Name(positive) if self.is_compute else rules.member(tree.Name(positive), "x")
        self._always = rules.binary(">=", number, rules.literal("0" if self.is_compute else "0.0"))
        self._serials = itertools.count()

    def around(self, body: list[Statement]) -> Statement:
        return tree.If([tree.Branch(self._always, body, "")])

    def within(self, body: list[Statement], is_arm: bool = False) -> list[Statement]:
        made: list[Statement] = []
        for node in body:
            # What ends an arm shares the bypass of the whole, so that nests get no deeper.
            made += self._statement(node, is_spared=is_arm and node is body[-1])
        return made

    def _statement(self, node: Statement, is_spared: bool) -> list[Statement]:
        branches = _forks(node, self.is_compute)

        def value(whole: Expression) -> Expression:
            nonlocal branches
            branches += (own := sum(_forks(part, self.is_compute) for part in walk(whole)))
            with contextlib.suppress(Mistake):  # it may be as deep as an expression can be
                return rewritten(whole, self._value) if own > _FEW_BRANCHES else whole
            return whole

        def inner(body: list[Statement]) -> list[Statement]:
            is_header = isinstance(node, tree.Loop) and body is node.start
            return body if is_header else self.within(body, isinstance(node, tree.If))

        made = with_parts(node, value, inner)
        if not branches or is_spared or isinstance(made, tree.Jump):
            return [made]
        if not isinstance(made, tree.Declaration):
            return [self.around([made])]
        assert made.initial
        # Through another variable, since the value may mention one that the new name hides.
        held = tree.Name(Variable(f"pk_held{next(self._serials)}", made.variable.type, "local"))
        assignment = tree.Evaluate(tree.Assignment("", held, made.initial))
        declaration = tree.Declaration(held.variable, None)
        return [declaration, self.around([assignment]), replaced(made, initial=held)]

    def _value(self, node: Expression) -> Expression:
        """Here a bypass has two arms itself, so another goes around it, whose arms are uneven."""
        if not _forks(node, self.is_compute) or node.type.scalar is None:
            return node
        if isinstance(node, tree.Binary):
            longer = rules.binary("&&", self._always, node.right)
            return rules.binary(node.operator, node.left, longer)
        zero = rules.construct(node.type, [rules.literal("0")])
        return rules.conditional(self._always, rules.conditional(self._always, node, zero), zero)


@functools.lru_cache(maxsize=1024)
def _without_do_loops(function: Function) -> Function:
    if not any(isinstance(node, tree.DoWhile) for node in walk(function)):
        return function
    return replaced(function, body=_with_for_loops(function.body))


def _with_for_loops(body: list[Statement]) -> list[Statement]:
    made = [with_parts(node, lambda same: same, _with_for_loops) for node in body]
    for n, node in enumerate(made):
        if isinstance(node, tree.DoWhile):
            is_first = tree.Name(Variable("pk_isFirst", BOOL, "local"))
            made[n] = tree.Loop(
                [tree.Declaration(is_first.variable, rules.literal("true"))],
                tree.Binary("||", is_first, node.condition, BOOL),
                rules.assignment("=", is_first, rules.literal("false")),
                node.body,
            )
    return made

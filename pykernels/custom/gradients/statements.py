"""Follows the statements of a translation's GLSL. A helper is written out at each call."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...compiler import tree
from ...compiler.tree import Function, Statement, Variable
from ...compiler.types import BOOL, INT, VOID
from ...compiler.walk import walk
from ..lines import marked_file, marked_line
from .expressions import ExpressionReader, Scalars, Variables
from .flow import REALS, Flow
from .slopes import KNOWN_HELPERS

_DRAWN = Variable("drawn", INT, "local")  # random numbers
_HAS_RETURNED = Variable("has returned", BOOL, "local")


class _Path(NamedTuple):
    condition: int
    variables: Variables


class _Exits(NamedTuple):
    """The paths that have left a function or a loop's pass."""

    ended: list[_Path]
    broken: list[_Path] | None = None  # None for a function


class StatementReader(ExpressionReader):
    def __init__(
        self,
        flow: Flow,
        getters: dict[str, tuple[list[str], int, int]],
        functions: dict[str, Function],
        outside: Callable[[Variable], Scalars],
    ) -> None:
        super().__init__(flow, getters)
        self._functions, self._outside = functions, outside
        self._exits = _Exits([])
        self._result = Variable("result", VOID, "local")
        self.variables[_DRAWN] = (flow.constant(0, "int"),)

    def outside(self, variable: Variable) -> Scalars:
        return self._outside(variable)

    def call(self, node: tree.Call) -> Scalars | None:
        flow, name = self.flow, node.signature.name
        if name == "pk_rand":
            (seed,), (drawn,) = self.value(node.arguments[0]), self.variables[_DRAWN]
            self.variables[_DRAWN] = (flow.add("+", "int", drawn, flow.constant(1, "int")),)
            return (flow.add("pk_randomNumber", "float", seed, drawn),)
        if not name.endswith("_py"):
            return None
        function, arguments = self._functions[name], list(map(self.value, node.arguments))
        outer = self.variables, self.is_alive, self._exits, self._result, flow.place
        filename = marked_file(function.above)
        flow.place = filename or flow.place[0], flow.place[1]
        left, result = self._run(function, arguments)
        self.variables, self.is_alive, self._exits, self._result, flow.place = outer
        self.variables[_DRAWN] = left[_DRAWN]
        for parameter, argument in zip(function.parameters, node.arguments, strict=True):
            if parameter.storage != "in":
                self.assign(argument, left[parameter])
        if not filename and (stem := re.sub(r"\d*_py$", "", name)) in KNOWN_HELPERS:
            return self._known(stem, result, arguments)
        return result

    def _run(self, function: Function, arguments: list[Scalars]) -> tuple[Variables, Scalars]:
        self._exits, self._result = (
            _Exits([]),
            Variable("result", function.signature.result, "local"),
        )
        self.variables = {
            _DRAWN: self.variables[_DRAWN],
            _HAS_RETURNED: (self.false,),
            self._result: () if self._result.type is VOID else self.zeros(self._result.type),
            **dict(zip(function.parameters, arguments, strict=True)),
        }
        self.follow(function.body)
        left = self._joined([*self._exits.ended, self._here()])
        return left, left[self._result]

    def _known(self, name: str, result: Scalars, arguments: list[Scalars]) -> Scalars:
        """The same values, with the slopes of the library's function and not of its steps."""
        flow, type = self.flow, self.flow.type(result[0])
        assert type in REALS
        lanes = [[flow.convert(x, type) for x in given] * len(result) for given in arguments]
        return tuple(
            flow.add("known", type, *row, detail=name) for row in zip(result, *lanes, strict=False)
        )

    def follow(self, body: Sequence[Statement]) -> None:
        for node in body:
            if self.is_alive == self.false:
                return
            self._note_line(node.beside)
            match node:
                case tree.Declaration(variable=variable, initial=initial):
                    value = self.value(initial) if initial else self.zeros(variable.type)
                    self.variables[variable] = value
                case tree.Evaluate():
                    self.value(node.expression)
                case tree.If():
                    self._chain(node.branches)
                case tree.Loop():
                    self._loop(node)
                case tree.Jump(keyword="return"):
                    if node.result:
                        self.variables[self._result] = self.value(node.result)
                    self.variables[_HAS_RETURNED] = (self.true,)
                    self._leave()
                case _:
                    assert isinstance(node, tree.Jump)
                    self._leave(is_break=node.keyword == "break")

    def _note_line(self, comment: str) -> None:
        self.flow.place = self.flow.place[0], marked_line(comment) or self.flow.place[1]

    def _here(self) -> _Path:
        return _Path(self.is_alive, self.variables)

    def _leave(self, is_break: bool = True) -> None:
        """A return breaks out of one loop after another, and then ends its function."""
        ended, broken = self._exits
        (broken if is_break and broken is not None else ended).append(self._here())
        self.is_alive = self.false

    def _joined(self, paths: Sequence[_Path]) -> Variables:
        """The variables of whichever path was taken. The last needs no test."""
        *others, (_, last) = [path for path in paths if path.condition != self.false] or paths[-1:]
        joined = dict(last)
        for condition, variables in reversed(others):
            choose = functools.partial(self.flow.select, condition)
            joined = {
                name: value
                if value == variables[name]
                else tuple(map(choose, variables[name], value))
                for name, value in joined.items()
                if name in variables
            }
        return joined

    def _any(self, paths: Sequence[_Path]) -> int:
        either = functools.partial(self.flow.add, "||", "bool")
        return functools.reduce(either, [path.condition for path in paths], self.false)

    def _branch(self, test: int, *arms: Callable[[], None]) -> None:
        before, was_alive, ends, is_whole = self.variables, self.is_alive, [], True
        for condition, arm in zip((test, self.negated(test)), arms, strict=True):
            self.variables = dict(before)
            self.is_alive = entered = self.both(was_alive, condition)
            arm()
            ends.append(self._here())
            is_whole &= self.is_alive == entered
        is_open = ends[0].condition != self.false
        self.variables = self._joined(
            [ends[0]._replace(condition=test), ends[1]] if is_open else ends
        )
        self.is_alive = was_alive if is_whole else self._any(ends)

    def _chain(self, branches: Sequence[tree.Branch]) -> None:
        if not branches:
            return
        (condition, body, beside), *rest = branches
        self._note_line(beside)
        test = self.value(condition)[0] if condition else self.true
        self._branch(test, lambda: self.follow(body), lambda: self._chain(rest))

    def _loop(self, node: tree.Loop) -> None:
        flow, place, outer_exits = self.flow, self.flow.place, self._exits
        if not node.beside:  # it is the library's, and has the place of the user's call
            flow.capped.add(place)
        self.follow(node.start)
        before, was_alive = self.variables, self.is_alive
        nodes = list(walk(node.body, node.step))
        returns = any(isinstance(x, tree.Jump) and x.keyword == "return" for x in nodes)
        written = {_DRAWN, *_written(nodes), *[_HAS_RETURNED, self._result] * returns}
        names = [name for name in before if name in written]

        def state(goes_on: int) -> list[int]:
            test = self.value_if(goes_on, node.condition)[0] if node.condition else self.true
            return [self.both(goes_on, test), *(x for name in names for x in self.variables[name])]

        def enter(scalars: Sequence[int]) -> None:
            each = iter(scalars[1:])
            self.variables = before | {
                name: tuple(next(each) for _ in before[name]) for name in names
            }

        firsts = state(was_alive)
        enter(insides := flow.open_loop(firsts))
        self.variables[_HAS_RETURNED] = (self.false,)
        ended: list[_Path] = []
        broken: list[_Path] = []
        self.is_alive, self._exits = self.true, _Exits(ended, broken)
        self.follow(node.body)
        self.variables = self._joined([*broken, *ended, self._here()])
        self.is_alive = self.true
        if node.step:  # after a break too, since only the loop sees its counter
            self.value(node.step)
        nexts = state(self.negated(self._any(broken)))
        enter(flow.close_loop(firsts, insides, nexts, place))
        self.is_alive, self._exits = was_alive, outer_exits
        if returns:
            self._branch(self.variables[_HAS_RETURNED][0], self._leave, lambda: None)
            self.variables[_HAS_RETURNED] = (self.false,)


def _written(nodes: Sequence[object]) -> set[Variable]:
    targets: list[tree.Expression] = []
    for node in nodes:
        if isinstance(node, tree.Assignment | tree.Increment):
            targets.append(node.target)
        elif isinstance(node, tree.Call):
            pairs = zip(node.arguments, node.signature.directions, strict=True)
            targets += [argument for argument, direction in pairs if direction != "in"]
    bases = (x.base if isinstance(x, tree.Index) else x for x in targets)
    return {x.variable for x in bases if isinstance(x, tree.Name)}

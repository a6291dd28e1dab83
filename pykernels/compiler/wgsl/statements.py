"""Prints statements and functions as WGSL."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from .. import tree
from ..listing import Line
from ..tree import Expression, Statement
from ..types import VOID
from .expressions import ExpressionPrinter
from .names import constant, function_name
from .operators import prefixed


def _ends_in_jump(body: Sequence[Statement]) -> bool:
    last = body[-1] if body else None
    if isinstance(last, tree.If):
        branches = last.branches
        # WGSL cannot see that one arm must run if `choose` has had to flatten a chain.
        is_whole = len(branches) == 2 and branches[1].condition is None
        return is_whole and _ends_in_jump(branches[0].body) and _ends_in_jump(branches[1].body)
    return _ends_in_jump(last.body) if isinstance(last, tree.Block) else isinstance(last, tree.Jump)


class StatementPrinter(ExpressionPrinter):
    def function(
        self, node: tree.Function, attributes: str, extra: list[str], first: Sequence[Statement]
    ) -> None:
        """`extra` are parameters after its own, and `first` runs before its body."""
        parameters, copies = [], []
        for variable in node.parameters:
            name, type = (
                self.name_of(variable) or self.fresh("unused"),
                self.helpers.type(variable.type),
            )
            if variable.storage != "in":
                type = f"ptr<function, {type}>"
            elif variable.is_written:
                copies.append(f"var {name} = {name}__given;")
                name += "__given"
            parameters.append(f"{name}: {type}")
        result = node.signature.result
        returns = "" if result is VOID else f" -> {self.helpers.type(result)}"
        self.lines += [("", comment) for comment in node.above]
        if attributes:
            self.emit(attributes)
        self.comment = node.beside
        self.emit(
            f"fn {function_name(node.signature)}({', '.join(parameters + extra)}){returns} {{"
        )
        for copy in copies:
            self.emit(copy)
        self._body([*first, *node.body])
        if returns and not _ends_in_jump(node.body):
            self.lines.append((f"return {self.helpers.type(result)}();", ""))
        self.emit("}")

    def _body(self, body: Sequence[Statement]) -> None:
        outer = self.comment
        for statement in body:
            if statement.above:
                self.lines += [("", comment) for comment in statement.above]
            self.comment = statement.beside
            if printer := _PRINTERS.get(statement.__class__):
                printer(self, statement)
            if statement.__class__ is tree.Jump:
                break
        self.comment = outer

    def _braced(self, opening: str, body: Sequence[Statement]) -> None:
        self.emit(opening)
        self._body(body)
        self.emit("}")

    def _block(self, node: tree.Block) -> None:
        self._braced("{", node.body)

    def _evaluate(self, node: tree.Evaluate) -> None:
        self.effect(node.expression)

    def declare(self, node: tree.Declaration) -> None:
        variable, type = node.variable, node.variable.type
        name = self.name_of(variable)
        initial = self.code(node.initial)[0] if node.initial else ""
        if variable in self.renamed:  # declared ahead of its switch
            if variable.value is None:
                self.emit(f"{name} = {initial or self.helpers.type(type) + '()'};")
        elif variable.value is not None:
            self.emit(f"const {name}: {self.helpers.type(type)} = {initial};")
        elif not initial:
            self.emit(f"var {name}: {self.helpers.type(type)};")
        else:
            # An array that is a value would be copied for each computed subscript.
            keyword = "var" if variable.is_written or type.scalar is None else "let"
            self.emit(f"{keyword} {name} = {initial};")

    def _jump(self, node: tree.Jump) -> None:
        self.emit(f"return {self.code(node.result)[0]};" if node.result else f"{node.keyword};")

    def _if(self, node: tree.If) -> None:
        self.choose(
            [
                (condition, functools.partial(self._body, body), beside)
                for condition, body, beside in node.branches
            ]
        )

    def _loop(self, node: tree.Loop) -> None:
        mark = len(self.lines)
        for statement in node.start:
            _PRINTERS[statement.__class__](self, statement)
        start = self.take_lines(mark)
        condition = self.code(node.condition) if node.condition else ("true", 0)
        before_test = self.take_lines(mark)
        if node.step:
            self.effect(node.step)
        step = self.take_lines(mark)
        is_plain = not before_test and _fits_header(step)
        is_scoped = bool(start) and not (is_plain and len(start) == 1)
        if is_scoped:
            self.emit("{")
            self.lines += start
            start = []
        if not is_plain:
            self.emit("loop {")
            self.lines += before_test
            self._braced(f"if {prefixed('!', condition)[0]} {{", [tree.Jump("break")])
            self._finish_loop(node.body, step)
        elif start or step:
            first, last = start[0][0] if start else ";", step[0][0][:-1] if step else ""
            self._braced(f"for ({first} {condition[0]}; {last}) {{", node.body)
        else:
            self._braced(f"while {condition[0]} {{", node.body)
        if is_scoped:
            self.emit("}")

    def _do_while(self, node: tree.DoWhile) -> None:
        self.emit("loop {")
        mark = len(self.lines)
        self.emit(f"break if {prefixed('!', self.code(node.condition))[0]};")
        self._finish_loop(node.body, self.take_lines(mark))

    def _finish_loop(self, body: list[Statement], continuing: list[Line]) -> None:
        self._braced("{", body)  # or its names would be in scope in what follows
        if continuing:
            self.emit("continuing {")
            self.lines += continuing
            self.emit("}")
        self.emit("}")

    def _switch(self, node: tree.Switch) -> None:
        selector, cases = self.code(node.selector)[0], node.cases
        self._declare_ahead([statement for case in cases[:-1] for statement in case.body])
        labels = [", ".join(map(_label, case.labels)) for case in cases]
        falls_through = not all(_ends_in_jump(case.body) for case in cases[:-1])
        entry = self.fresh("entry") if falls_through else ""
        if falls_through:
            self.emit(f"var {entry} = {len(cases)};")
        self.emit(f"switch {selector} {{")
        for n, case in enumerate(cases):
            if falls_through:
                self.emit(f"case {labels[n]} {{ {entry} = {n}; }}")
            else:
                self._braced(f"case {labels[n]} {{", case.body)
        if not any(None in case.labels for case in cases):
            self.emit("default {}")
        self.emit("}")
        if falls_through:
            self.emit("switch 0 {")  # for `break` to leave
            self.emit("default {")
            for n, case in enumerate(cases):
                self._braced(f"if {entry} <= {n} {{", case.body)
            self.emit("}")
            self.emit("}")

    def _declare_ahead(self, statements: list[Statement]) -> None:
        """In GLSL, what one case declares is in scope in the cases after it."""
        for node in statements:
            if isinstance(node, tree.Declaration):
                variable = node.variable
                name = self.renamed[variable] = self.fresh(self.name_of(variable))
                type = self.helpers.type(variable.type)
                if node.initial and variable.value is not None:
                    self.emit(f"const {name}: {type} = {self.code(node.initial)[0]};")
                else:
                    self.emit(f"var {name}: {type};")


def _fits_header(step: list[Line]) -> bool:
    return len(step) <= 1 and not any(code.startswith(("let ", "var ")) for code, _ in step)


def _label(node: Expression | None) -> str:
    return constant(node.value, node.type) if node and node.value else "default"


_PRINTERS: dict[type, Callable[[StatementPrinter, Any], None]] = {
    tree.Declaration: StatementPrinter.declare,
    tree.Evaluate: StatementPrinter._evaluate,
    tree.Block: StatementPrinter._block,
    tree.If: StatementPrinter._if,
    tree.Loop: StatementPrinter._loop,
    tree.DoWhile: StatementPrinter._do_while,
    tree.Switch: StatementPrinter._switch,
    tree.Jump: StatementPrinter._jump,
}

"""Assembles a shader from definitions, each of which appears only if something uses it."""

import functools
import textwrap
from collections.abc import Callable

from ..backends.source import ShaderSource, Uniform
from ..compiler.lexer import names_in
from ..dtypes import Shape
from .prelude import PRELUDE
from .types import WIDE_TYPES, describe_uniform


# Shapes are uniforms, so nearly all of a shader's text has been written before.
@functools.lru_cache(maxsize=4096)
def tidy(code: str) -> str:
    code = code.lstrip("\n").rstrip()
    return textwrap.dedent(code).lstrip("\n") if code[:1].isspace() else code


def lines(*blocks: str) -> str:
    """Join blocks of statements, whatever the indentation of each."""
    return "\n".join(map(tidy, filter(None, blocks)))


def sections(*parts: str) -> str:
    """Join definitions, with an empty line between them."""
    return "\n\n".join(map(tidy, filter(None, parts)))


def indent(code: str) -> str:
    return "\n".join([line and f"  {line}" for line in tidy(code).split("\n")])


def braced(*body: str) -> str:
    return f"{{\n{indent(lines(*body))}\n}}"


@functools.lru_cache(maxsize=2048)
def function(signature: str, *body: str) -> str:
    """A function, or anything else that has a head and a body, such as a loop."""
    return f"{signature} {braced(*body)}"


class SourceBuilder:
    def __init__(self, header: str) -> None:
        self._header = header
        self._offers: dict[str, Callable[[], str] | str] = dict(PRELUDE)
        self._overloads: dict[str, str] = {}
        self.wide_types: set[str] = set()  # the dtypes' names
        self._declarations: list[str] = []
        self._sections: list[str] = []
        self._samplers: list[str] = []
        self._fixed: list[tuple[Uniform, Shape]] = []
        self._varying: list[Uniform] = []

    def offer(self, name: str, definition: Callable[[], str] | str) -> None:
        """Define `name` if added code mentions it."""
        self._offers[name] = definition

    def withdraw(self, name: str) -> None:
        self._offers.pop(name, None)

    def offer_wide_prelude(self) -> None:
        from .prelude.wide import OVERLOADS

        self._overloads = dict(OVERLOADS)

    def brings_in(self, name: str, overload: str) -> bool:
        """In a wide shader, define `name` now, and say whether that took this of the overloads."""
        if not self._overloads:
            return False
        self.add(str(self._offers.pop(name)))
        return overload not in self._overloads

    def add(self, code: str, *, may_be_wide: bool = True) -> None:
        """Append code, after the definitions that it mentions."""
        for name in names_in(code):
            if name in self._offers:
                definition = self._offers.pop(name)
                text = tidy(definition if isinstance(definition, str) else definition())
                self.add(text, may_be_wide=definition is not PRELUDE.get(name))
            elif name in WIDE_TYPES:
                self.wide_types.add(WIDE_TYPES[name].name)
            if may_be_wide and name in self._overloads:
                self.add(tidy(self._overloads.pop(name)))
        if code:
            self._sections.append(code)

    def declare(self, declaration: str) -> str:
        """Put a line at the top. Like all that declare, it returns no code, to suit `offer`."""
        self._declarations.append(declaration)
        return ""

    def declare_input(self, name: str, declaration: str) -> str:
        self._samplers.append(name)
        return self.declare(declaration)

    def declare_varying(self, name: str, glsl_type: str) -> str:
        self._varying.append(uniform := describe_uniform(name, glsl_type))
        if uniform.type in WIDE_TYPES:  # the code may convert it without naming its type
            self.wide_types.add(WIDE_TYPES[uniform.type].name)
        return self.declare(f"uniform {glsl_type} {name};")

    def offer_shape(self, name: str, value: int | Shape, *, as_uniform: bool) -> None:
        """Offer an int, or ints to index with [], as a uniform or baked in."""
        if is_one := isinstance(value, int):
            numbers: Shape = (value,)
            glsl_type = "int"
        else:
            numbers = value or (1,)
            glsl_type = f"ivec{len(numbers)}" if 2 <= len(numbers) <= 4 else f"int[{len(numbers)}]"

        def declare() -> str:
            if not as_uniform:
                literal = value if is_one else f"{glsl_type}({', '.join(map(str, numbers))})"
                return self.declare(f"const {glsl_type} {name} = {literal};")
            self._fixed.append((describe_uniform(name, glsl_type), numbers))
            return self.declare(f"uniform {glsl_type} {name};")

        self.offer(name, declare)

    def finish(self) -> ShaderSource:
        text = "\n\n".join([self._header, "\n".join(self._declarations), *self._sections]) + "\n"
        bound = tuple(self._samplers), tuple(self._fixed), tuple(self._varying)
        if not self.wide_types:
            return ShaderSource(text, *bound)
        from ..compiler.wide import narrowed

        wide_types = frozenset(self.wide_types)
        return ShaderSource(narrowed(text), *bound, wide_types=wide_types, wide_text=text)

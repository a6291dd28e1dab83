"""Gives each term of a group the GLSL functions that produce its elements.

A term called `pk_x` offers `pk_xFlat(index)` for one element, `pk_xTexel(texel)` for an aligned
four, and `pk_xRun(index)` for any four. Fusion is these functions calling each other.
"""

import re

from ..backends.layout import Layout
from ..compiler.lexer import rename
from ..dtypes import WIDE, DType
from ..graph.node import CONSTANT
from . import addressing
from .frames import Frame
from .group import Snippet, Term, beneath_reshapes
from .movement import MovementSpec
from .program import ProgramSpec, capitalize
from .source import function, lines
from .storage import wrapped
from .types import SCALAR_TYPE, TEXEL_TYPE, is_paired, lanes_in_code

FORMS = ("Flat", "Texel", "Run")


def program_lanes(output: str) -> str:
    """The global in which `main` leaves a program's texel, for the work that is fused after it."""
    return f"pk_lanesOf{capitalize(output)}"


class Readers:
    def __init__(self, frame: Frame, root: Term) -> None:
        self._frame = frame
        self._source = frame.source
        self._root = root
        self._names: dict[Term, str] = {}
        self._functions: dict[tuple[Snippet, tuple[DType, ...]], str] = {}
        self._constants: dict[Term, str] = {}
        self.input_keys: list[int] = []  # in the order of their bindings
        self.value_keys: list[int] = []  # in the order of the varying uniforms

    def name(self, term: Term) -> str:
        """The stem of the term's functions, which this offers."""
        term = beneath_reshapes(term)
        if term not in self._names:
            operation = term.operation
            label = "input" if isinstance(operation, Layout) else getattr(operation, "name", "")
            stem = re.sub(r"\d$", r"\g<0>_", _identifier(label))  # or exp2 and 1 is exp and 21
            self._names[term] = name = f"pk_{stem}{len(self._names)}"
            self._offer(term, name)
        return self._names[term]

    def declare_uniforms(self, term: Term, uniforms: dict[str, str]) -> None:
        if uniforms:
            self.value_keys.append(term.key)
        for name, glsl_type in uniforms.items():
            self._source.declare_varying(name, glsl_type)

    def _offer(self, term: Term, name: str) -> None:
        scalar, vector = SCALAR_TYPE[term.dtype], TEXEL_TYPE[term.dtype]
        if isinstance(term.operation, Layout):
            self._offer_input(term, term.operation, name)
        elif isinstance(term.operation, MovementSpec):
            self._offer_movement_parts(term, term.operation, name)
        offer = self._source.offer
        offer(
            f"{name}Flat",
            lambda: function(f"{scalar} {name}Flat(int index)", self._flat_body(term, name)),
        )
        offer(
            f"{name}Texel",
            lambda: function(f"{vector} {name}Texel(int texel)", self._texel_body(term, name)),
        )
        offer(
            f"{name}Run",
            lambda: function(
                f"{vector} {name}Run(int index)", addressing.join_run(f"{name}Texel", term.dtype)
            ),
        )

    def _flat_body(self, term: Term, name: str) -> str:
        operation = term.operation
        if operation is CONSTANT:
            return f"return {self._constant(term)};"
        if isinstance(operation, Snippet):
            return self._statements(term, packed=False)
        if isinstance(operation, MovementSpec):
            return self._instantiate(term, operation, operation.code, name)
        if isinstance(operation, Layout) and is_paired(term.dtype):
            pair = f"{TEXEL_TYPE[term.dtype][:-1]}2 pair = {name}Pair(index >> 1);"
            return lines(pair, "return (index & 1) == 0 ? pair.x : pair.y;")
        if isinstance(operation, Layout) and (
            element := self._frame.fetch_element(name, operation, term.dtype)
        ):
            return f"return {element};"
        return addressing.pick_lane(f"{name}Texel", term.dtype)

    def _texel_body(self, term: Term, name: str) -> str:
        operation = term.operation
        if isinstance(operation, Layout) and is_paired(term.dtype):
            pairs = f"{name}Pair(2 * texel), {name}Pair(2 * texel + 1)"
            return f"return {TEXEL_TYPE[term.dtype]}({pairs});"
        if isinstance(operation, Layout):
            return self._frame.fetch(name, operation, term.dtype)
        if isinstance(operation, ProgramSpec):
            return f"return {program_lanes(operation.outputs[0][0])};"
        if isinstance(operation, Snippet) and all(map(_is_packed, _region(term))):
            return self._statements(term, packed=True)
        first_index = f"int index = texel * {lanes_in_code(term.dtype)};"
        if isinstance(operation, MovementSpec) and operation.packed_code and _is_packed(term):
            body = self._instantiate(term, operation, operation.packed_code, name)
            return lines(first_index, body)
        return lines(first_index, f"return {addressing.gather_lanes(f'{name}Flat', term.dtype)};")

    def _offer_input(self, term: Term, layout: Layout, name: str) -> None:
        def declare() -> str:
            self.input_keys.append(term.key)
            return self._frame.declare_input(name, layout, term.dtype)

        self._source.offer(name, declare)
        self._frame.offer_input(name, layout)
        if is_paired(term.dtype):
            signature = f"{TEXEL_TYPE[term.dtype][:-1]}2 {name}Pair(int texel)"
            fetch = self._frame.fetch(name, layout, term.dtype)
            self._source.offer(f"{name}Pair", function(signature, fetch))

    def _offer_movement_parts(self, term: Term, spec: MovementSpec, name: str) -> None:
        self.declare_uniforms(term, {f"{name}_{key}": kind for key, kind in spec.uniforms})
        as_uniform = term.settings.WEBGL_USE_SHAPES_UNIFORMS
        for key, value in spec.shape_uniforms:
            self._source.offer_shape(f"{name}_{key}", value, as_uniform=as_uniform)
        signature = f"{TEXEL_TYPE[term.dtype]} {name}Lanes(int index)"
        lanes = addressing.gather_lanes(f"{name}Flat", term.dtype)
        self._source.offer(f"{name}Lanes", function(signature, f"return {lanes};"))

    def _instantiate(self, term: Term, spec: MovementSpec, code: str, name: str) -> str:
        names = {key: f"{name}_{key}" for key, _ in (*spec.uniforms, *spec.shape_uniforms)}
        names |= {"T": SCALAR_TYPE[term.dtype], "T4": TEXEL_TYPE[term.dtype]}
        names |= {"element": f"{name}Flat", "fourElements": f"{name}Lanes"}
        for variable, source in zip(spec.variable_names, term.inputs, strict=True):
            stem = self.name(source)
            names |= {f"get{capitalize(variable)}{form}": stem + form for form in FORMS}
        return rename(code, names)

    def _statements(self, root: Term, *, packed: bool) -> str:
        """One statement for each element-wise operation that shares the root's index."""
        types = TEXEL_TYPE if packed else SCALAR_TYPE
        values: dict[Term, str] = {}
        used: set[Term] = set()
        statements: list[str] = []

        def assign(term: Term, label: str, expression: str) -> None:
            values[term] = f"{label}_{len(statements)}"
            statements.append(f"{types[term.dtype]} {values[term]} = {expression};")

        for term in _region(root):
            operands = [beneath_reshapes(operand) for operand in term.inputs]
            arguments = []
            for operand in operands:
                if operand.operation is CONSTANT:
                    uniform = self._constant(operand)
                    values[operand] = f"{types[operand.dtype]}({uniform})" if packed else uniform
                elif operand not in values:
                    assign(operand, "value", self._read(operand, root, packed))
                elif operand in used and _may_be_simplified(operand.dtype) and len(operands) > 1:
                    assign(operand, "again", f"opaque({values[operand]})")
                used.add(operand)
                arguments.append(values[operand])
            snippet = term.operation
            assert isinstance(snippet, Snippet)
            if "return" in snippet.code:
                expression = f"{self._function(term, snippet, packed)}({', '.join(arguments)})"
            else:
                names = dict(zip(snippet.parameters, arguments, strict=True))
                expression = rename(snippet.code, names | {"T": types[term.dtype]})
            assign(term, _identifier(snippet.name), wrapped(expression, term.dtype))
        return lines(*statements, f"return {values[root]};")

    def _read(self, operand: Term, reader: Term, packed: bool) -> str:
        name, layout = self.name(operand), operand.operation
        if not packed:
            return f"{name}Flat(index)"
        if reader is self._root and isinstance(layout, Layout):
            return self._frame.fetch_own(name, layout, operand.dtype)
        return f"{name}Texel(texel)"

    def _constant(self, term: Term) -> str:
        if term not in self._constants:
            self._constants[term] = name = f"pk_scalar{len(self._constants)}"
            self.declare_uniforms(term, {name: SCALAR_TYPE[term.dtype]})
        return self._constants[term]

    def _function(self, term: Term, snippet: Snippet, packed: bool) -> str:
        """Offer a snippet as a function on scalars, and as one that applies it to four lanes."""
        dtypes = tuple(operand.dtype for operand in term.inputs)
        if (snippet, dtypes) not in self._functions:
            name = f"pk_{_identifier(snippet.name)}_op"
            if name in self._functions.values():
                name += f"_{len(self._functions)}"
            self._functions[snippet, dtypes] = name

            def signature(suffix: str, types: dict[DType, str]) -> str:
                pairs = zip(dtypes, snippet.parameters, strict=True)
                parameters = ", ".join(f"{types[dtype]} {parameter}" for dtype, parameter in pairs)
                return f"{types[term.dtype]} {name}{suffix}({parameters})"

            own = {key: f"{key}_{len(self._functions)}" for key, _ in snippet.definitions}
            for key, definition in snippet.definitions:
                self._source.offer(own[key], rename(definition, own))
            body = rename(snippet.code, own | {"T": SCALAR_TYPE[term.dtype]})
            calls = ", ".join(
                f"{name}({', '.join(f'{parameter}.{lane}' for parameter in snippet.parameters)})"
                for lane in "xyzw"
            )
            by_lane = f"return {TEXEL_TYPE[term.dtype]}({calls});"
            self._source.offer(name, function(signature("", SCALAR_TYPE), body))
            self._source.offer(f"{name}_x4", function(signature("_x4", TEXEL_TYPE), by_lane))
        return self._functions[snippet, dtypes] + ("_x4" if packed else "")


def _identifier(label: str) -> str:
    """Letters and digits only: GLSL reserves double underscores."""
    words: list[str] = re.findall(r"[A-Za-z0-9]+", label) or ["op"]
    return words[0] + "".join(map(capitalize, words[1:]))


def _region(root: Term) -> list[Term]:
    """The element-wise terms that reach `root` through no other kind, operands first."""
    found, pending = {root}, [root]
    while pending:
        for operand in map(beneath_reshapes, pending.pop().inputs):
            if isinstance(operand.operation, Snippet) and operand not in found:
                found.add(operand)
                pending.append(operand)
    return sorted(found, key=lambda term: term.key)


def _may_be_simplified(dtype: DType) -> bool:
    return dtype.kind in "fc" and dtype not in WIDE


def _is_packed(term: Term) -> bool:
    """A texel holds four elements only of 32 bits or less. Larger ones are handled one by one."""
    flag = getattr(term.operation, "pack_flag", "WEBGL_PACK_ARRAY_OPERATIONS")
    is_narrow = all(other.dtype.itemsize <= 4 for other in (term, *term.inputs))
    return is_narrow and getattr(term.settings, flag)

"""WGSL definitions of what GLSL has built in and WGSL lacks."""

from ..tree import Signature, Variable
from ..types import UINT, Type, vector
from . import uniforms
from .names import safe_name, type_name

# Each takes a, b and c. T is the type of the result, and U the unsigned type of that size.
_BODIES = {
    "mod": "return a - b * floor(a / b);",
    "modf": "let parts = modf(a);\n*b = parts.whole;\nreturn parts.fract;",
    # A compiler may assume that no float is NaN or infinite.
    "isnan": "return (bitcast<{U}>(a) & {U}(0x7fffffffu)) > {U}(0x7f800000u);",
    "isinf": "return (bitcast<{U}>(a) & {U}(0x7fffffffu)) == {U}(0x7f800000u);",
    "smoothstep": "let t = clamp((c - a) / (b - a), {T}(0), {T}(1));\nreturn t * t * (3 - 2 * t);",
}
_SCALAR_BODIES = {
    "dot": "return a * b;",
    "normalize": "return sign(a);",
    "faceforward": "return select(-a, a, c * b < 0);",
    "reflect": "return a - 2 * b * a * b;",
    "refract": "let k = 1 - c * c * (1 - b * a * b * a);\n"
    "return select(c * a - (c * b * a + sqrt(k)) * b, 0, k < 0);",
}
_MATRIX_FUNCTIONS = ("inverse", "outerProduct", "matrixCompMult")
_OPERATIONS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}


def is_missing(signature: Signature) -> bool:
    name = signature.name
    if name in _SCALAR_BODIES:
        return signature.types[0].is_scalar
    return name in _BODIES or name in _MATRIX_FUNCTIONS


class Helpers:
    """Collects definitions. Each method returns the name of the one that it has made sure of."""

    def __init__(self) -> None:
        self.definitions: dict[str, str] = {}

    def type(self, type: Type) -> str:
        name = type_name(type)
        if type.depth and type.element is not None:
            self.type(type.element)
        elif type.depth and name not in self.definitions:
            fields = [f"  {safe_name(key)}: {self.type(t)},\n" for key, t in type.fields.items()]
            self.definitions[name] = f"struct {name} {{\n{''.join(fields)}}}"
        return name

    def _define(self, name: str, parameters: list[str], result: str, body: str) -> str:
        listed = ", ".join(f"{n}: {type}" for n, type in zip("abc", parameters, strict=False))
        body = body.replace("\n", "\n  ")
        self.definitions[name] = f"fn {name}({listed}) -> {result} {{\n  {body}\n}}"
        return name

    def at_run_time(self, type: Type) -> str:
        """The identity. WGSL refuses a constant expression whose result GLSL would leave open."""
        name = type_name(type)
        return self._define(f"runtime__{type.label}", [name], name, "return a;")

    def builtin(self, signature: Signature) -> str:
        name, result, types, directions, _ = signature
        if name == "matrixCompMult":
            return self.by_column("*", result, result)
        if name == "inverse":
            body = _inverse(result)
        elif name == "outerProduct":
            columns = ", ".join(f"a * b[{column}]" for column in range(result.columns))
            body = f"return {type_name(result)}({columns});"
        else:
            body = _BODIES.get(name) or _SCALAR_BODIES[name]
            body = body.format(T=type_name(result), U=type_name(vector(UINT, result.size)))
        parameters = [
            type_name(type) if direction == "in" else f"ptr<function, {type_name(type)}>"
            for type, direction in zip(types, directions, strict=True)
        ]
        label = "_".join(dict.fromkeys(type.label for type in types))
        return self._define(f"{name}__{label}", parameters, type_name(result), body)

    def by_column(self, operator: str, left: Type, right: Type) -> str:
        """An operator on each scalar of a matrix."""
        result = left if left.is_matrix else right
        a, b = ("a[{0}]" if left.is_matrix else "a"), ("b[{0}]" if right.is_matrix else "b")
        columns = ", ".join(f"{a} {operator} {b}".format(n) for n in range(result.columns))
        name, made = f"{_OPERATIONS[operator]}__{left.label}_{right.label}", type_name(result)
        parameters = [type_name(left), type_name(right)]
        return self._define(name, parameters, made, f"return {made}({columns});")

    def equal(self, type: Type) -> str:
        """For a matrix, an array or a struct."""
        name = f"equal__{type.label}"
        if name in self.definitions:
            return name
        if type.element is not None:
            test = f"if !({self._equality(type.element, '[i]')}) {{ return false; }}"
            body = f"for (var i = 0; i < {type.length}; i++) {{\n  {test}\n}}\nreturn true;"
        else:
            tests = [self._equality(t, f".{safe_name(key)}") for key, t in type.fields.items()]
            body = f"return {' && '.join(tests)};"
        return self._define(name, [self.type(type)] * 2, "bool", body)

    def _equality(self, type: Type, part: str) -> str:
        if type.is_scalar or type.is_vector:
            return f"all(a{part} == b{part})"
        return f"{self.equal(type)}(a{part}, b{part})"

    def whole_uniform(self, variable: Variable) -> str:
        """A copy of a uniform array, without its padding."""
        type = type_name(variable.type)
        copy = f"items[i] = {uniforms.read(variable, 'i')};"
        loop = f"for (var i = 0; i < {variable.type.length}; i++) {{\n  {copy}\n}}"
        body = f"var items: {type};\n{loop}\nreturn items;"
        return self._define(f"whole__of_{variable.name}", [], type, body)


def _inverse(type: Type) -> str:
    """The transposed cofactors, over the determinant."""
    span = range(type.rows)

    def cofactor(column: int, row: int) -> str:
        rest = [f"a[{c}][{r}]" for c in span if c != column for r in span if r != row]
        size = type.rows - 1
        minor = f"determinant(mat{size}x{size}f({', '.join(rest)}))" if size > 1 else rest[0]
        return "-" * ((column + row) % 2) + minor

    cofactors = ",\n  ".join(cofactor(row, column) for column in span for row in span)
    return f"return {type_name(type)}(\n  {cofactors}\n) * (1 / determinant(a));"

"""An array as a shader holds it, and the GLSL functions that reach its elements."""

import ast
from dataclasses import dataclass, field

from ..custom.source import FunctionSource
from ..custom.translator.number_types import LONG, ULONG, dtype_of, element_type, in_glsl
from ..dtypes import BOOL, INT32, DType
from ..glsl.program import capitalize
from ..glsl.source import function

# For each type and operation, WGSL's own function, or else the new value from `old` and `value`.
_ON_INTEGERS = {
    "add": "atomicAdd",
    "min": "atomicMin",
    "max": "atomicMax",
    "nanmin": "atomicMin",
    "nanmax": "atomicMax",
    "and_": "atomicAnd",
    "or_": "atomicOr",
    "xor": "atomicXor",
    "exch": "atomicExchange",
    "cas": "old == expected ? value : old",
}
ATOMICS = {
    "int": _ON_INTEGERS,
    "uint": {
        **_ON_INTEGERS,
        "inc": "old >= value ? 0u : old + 1u",
        "dec": "old == 0u || old > value ? value : old - 1u",
    },
    "float": {
        "add": "old + value",
        "min": "pk_min(old, value)",
        "max": "pk_max(old, value)",
        "nanmin": "isnan(old) ? value : pk_min(old, value)",
        "nanmax": "isnan(old) ? value : pk_max(old, value)",
        "exch": "value",
    },
    LONG: {"add": ""},
    ULONG: {"add": ""},
}


@dataclass(eq=False)
class Memory:
    """`space` is "global", "shared" or "local". Each narrow element takes a whole word."""

    name: str
    space: str
    dtype: DType
    size: int = 0  # unless it is global
    made_at: tuple[FunctionSource, ast.expr] | None = None
    # A shared table is indexed by row and column. WGSL clamps each index, and a clamp of their sum
    # would keep a driver from seeing that a row's elements are neighbours.
    columns: int = 0
    is_written: bool = False
    touches: float = 0  # by one thread
    places: set[float] = field(default_factory=set)  # see `ThreadDialect.places`
    atomics: set[str] = field(default_factory=set)
    carry_code: int = 0  # the fault, if threads use the old values of 64-bit sums

    @property
    def type(self) -> str:
        return element_type(self.dtype)

    @property
    def held(self) -> DType:
        return INT32 if self.dtype is BOOL else dtype_of(self.type)

    @property
    def nbytes(self) -> int:
        """WGSL rounds each variable up."""
        return -(-self.size * self.held.itemsize // 16) * 16

    def accessor(self, verb: str) -> str:
        return f"{verb.rstrip('_')}{capitalize(self.name)}Flat"

    def declaration(self, binding: int = 0) -> str:
        word, size, layout = "int" if self.dtype is BOOL else in_glsl(self.type), self.size, []
        if self.atomics:  # which WGSL has only for words
            word, size = "int" if word == "int" else "uint", size * self.held.itemsize // 4
            layout.append("atomic")
        if self.space == "global":
            layout += "std430", f"binding = {binding}"
            block = f"buffer {self.name}Block {{ {word} {self.name}[]; }};"
            return f"layout({', '.join(layout)}) {'readonly ' * (not self.is_written)}{block}"
        if self.columns and not self.atomics:
            row = f"struct {self.name}Row {{ {word} items[{self.columns}]; }};"
            return f"{row}\nshared {self.name}Row {self.name}[{size // self.columns}];"
        prefix = "layout(atomic) " * bool(layout) + "shared " * (self.space == "shared")
        return f"{prefix}{word} {self.name}[{size}];"

    def definitions(self) -> dict[str, str]:
        get, put = self.accessor("get"), self.accessor("set")
        return {
            get: function(f"{self.type} {get}({self._parameters})", f"return {self._load()};"),
            put: function(f"void {put}({self._parameters}, {self.type} value)", self._store()),
            **{self.accessor(name): self._atomic(name) for name in self.atomics},
        }

    @property
    def _parameters(self) -> str:
        return "int row, int column" if self.columns else "int index"

    @property
    def _index(self) -> str:
        return f"(row * {self.columns} + column)" if self.columns else "index"

    @property
    def _element(self) -> str:
        is_table = self.columns and not self.atomics
        return f"{self.name}[row].items[column]" if is_table else f"{self.name}[{self._index}]"

    def _load(self) -> str:
        element = self._element
        if not self.atomics:
            return f"{element} != 0" if self.dtype is BOOL else element
        if self.type in (LONG, ULONG):
            words = ", ".join(f"atomicLoad({word})" for word in self._halves())
            return f"{self.type}(packUint2x32(uvec2({words})))"
        return self._from_word(f"atomicLoad({element})")

    def _store(self) -> str:
        element = self._element
        if not self.atomics:
            return f"if (pk_isLive) {element} = {'int(value)' if self.dtype is BOOL else 'value'};"
        if self.type not in (LONG, ULONG):
            return f"if (pk_isLive) atomicStore({element}, {self._to_word('value')});"
        low, high = self._halves()
        return f"""
            uvec2 words = unpackUint2x32(uint64_t(value));
            if (pk_isLive) atomicStore({low}, words.x);
            if (pk_isLive) atomicStore({high}, words.y);
        """

    def _atomic(self, operation: str) -> str:
        type, rule, element = self.type, ATOMICS[self.type][operation], self._element
        parameters = (
            f"{self._parameters}, {f'{type} expected, ' * (operation == 'cas')}{type} value"
        )
        signature = f"{type} {self.accessor(operation)}({parameters})"
        if type in (LONG, ULONG):
            return function(signature, self._wide_sum())
        if rule.startswith("atomic"):
            return function(signature, f"return pk_isLive ? {rule}({element}, value) : value;")
        word = "int" if type == "int" else "uint"
        return function(
            signature,
            f"""
            {word} seen = atomicLoad({element});
            while (pk_isLive) {{
              {type} old = {self._from_word("seen")};
              {word} wanted = {self._to_word(rule)};
              if (wanted == seen) break;
              {word[0]}vec2 outcome = atomicCompareExchangeWeak({element}, seen, wanted);
              if (bool(outcome.y)) break;
              seen = outcome.x;
            }}
            return {self._from_word("seen")};
            """,
        )

    def _wide_sum(self) -> str:
        """The total is exact. An old value is too, as long as no thread changes the upper word."""
        low, high = self._halves()
        check = f"pk_check(words.y != 0u, {self.carry_code}u);" * bool(self.carry_code)
        return f"""
            uvec2 words = unpackUint2x32(uint64_t(value)), old = words;
            if (pk_isLive) {{
              old.x = atomicAdd({low}, words.x);
              words.y += uint(old.x + words.x < old.x);
              if (words.y != 0u) atomicAdd({high}, words.y);
              {check and f"old.y = atomicLoad({high});"}
              {check}
            }}
            return {self.type}(packUint2x32(old));
        """

    def _halves(self) -> tuple[str, str]:
        return f"{self.name}[2 * {self._index}]", f"{self.name}[2 * {self._index} + 1]"

    def _from_word(self, word: str) -> str:
        return f"uintBitsToFloat({word})" if self.type == "float" else word

    def _to_word(self, value: str) -> str:
        return f"floatBitsToUint({value})" if self.type == "float" else value

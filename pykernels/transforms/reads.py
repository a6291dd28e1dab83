"""What each instruction of some code takes from outside its own frame."""

import dis
import functools
from collections.abc import Sequence
from types import CodeType
from typing import Literal, NamedTuple

Kind = Literal[
    "global", "cell", "attribute", "import", "any attribute", "equality", "identity", "text"
]
# "count" is the whole of a statement such as `calls += 1`, whose value goes nowhere else.
Use = Literal["read", "call", "write", "count"]

_KINDS: dict[str, Kind] = {
    "GLOBAL": "global",
    "NAME": "global",
    "FROM_DICT_OR_GLOBALS": "global",
    "DEREF": "cell",
    "FROM_DICT_OR_DEREF": "cell",
    "ATTR": "attribute",
    "SUPER_ATTR": "attribute",
}
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")


class Read(NamedTuple):
    kind: Kind
    name: str
    use: Use = "read"
    # Attributes that are taken at once, so that no other can be; or a comparison's operands.
    path: tuple[str, ...] = ()


@functools.lru_cache(maxsize=1024)
def reads_in(code: CodeType) -> dict[int, Read]:
    """By the instruction's offset."""
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    reads, counted = {}, -1
    for place, instruction in enumerate(instructions):
        action, _, source = instruction.opname.partition("_")
        name, kind = instruction.argval, _KINDS.get(source)
        if instruction.opname == "MATCH_CLASS":
            reads[instruction.offset] = Read("any attribute", "")
        elif instruction.opname == "CONTAINS_OP" or (action == "COMPARE" and name in ("==", "!=")):
            reads[instruction.offset] = Read("equality", "", path=_operands(instructions, place))
        elif instruction.opname == "IS_OP":
            if operands := _operands(instructions, place):
                reads[instruction.offset] = Read("identity", "", path=operands)
        elif instruction.opname in ("FORMAT_SIMPLE", "CONVERT_VALUE"):
            reads[instruction.offset] = Read("text", "")
        elif instruction.opname == "IMPORT_NAME":
            reads[instruction.offset] = Read("import", "." * instructions[place - 2].argval + name)
        elif instruction.opname == "IMPORT_FROM":
            reads[instruction.offset] = Read("attribute", name)
        elif kind is None or place == counted or (kind == "cell" and name not in code.co_freevars):
            continue
        elif action != "LOAD":
            reads[instruction.offset] = Read(kind, name, "write")
        elif length := _length_of_count(instructions[place : place + 5]):
            reads[instruction.offset], counted = Read(kind, name, "count"), place + length
        else:
            is_called = instruction.opname == "LOAD_GLOBAL" and (instruction.arg or 0) & 1
            path = _attributes_from(instructions, place + 1)
            reads[instruction.offset] = Read(kind, name, "call" if is_called else "read", path)
    return reads


def _attributes_from(instructions: Sequence[dis.Instruction], start: int) -> tuple[str, ...]:
    end = start
    while instructions[end].opname == "LOAD_ATTR":
        end += 1
    return tuple(each.argval for each in instructions[start:end])


def _operands(instructions: Sequence[dis.Instruction], place: int) -> tuple[str, ...]:
    """Each is a dotted name, or empty if it is more than that. None, with a constant or a type."""
    found: list[str] = []
    attributes = ""
    while len(found) < 2 and not instructions[place].is_jump_target:
        place -= 1
        name, argument = instructions[place].opname, instructions[place].argval
        if name in _CONSTANTS or (name == "CALL" and _is_call_of_type(instructions[:place])):
            return ()
        if name == "LOAD_ATTR":
            attributes = f".{argument}{attributes}"
        elif name.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME")):
            *others, last = argument if isinstance(argument, tuple) else (argument,)
            found, attributes = [*found, last + attributes, *others], ""
        else:
            break
    return (*found, "", "")[:2]


def _is_call_of_type(before: Sequence[dis.Instruction]) -> bool:
    loads = [each for each in before if each.opname != "LOAD_ATTR"]
    return (loads[-2].opname, loads[-2].argval) == ("LOAD_GLOBAL", "type")


def _length_of_count(instructions: Sequence[dis.Instruction]) -> int:
    """How far it is to the store, if these add a constant to a variable in place."""
    load, *rest = instructions
    length = 4 if load.opname == "LOAD_ATTR" else 3
    if len(rest) < length or rest[0].opname not in _CONSTANTS or rest[1].argrepr != "+=":
        return 0
    store = rest[length - 1]
    is_same = (store.opname, store.argval) == (load.opname.replace("LOAD", "STORE"), load.argval)
    return length if is_same else 0

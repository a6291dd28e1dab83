"""Decides whether a translation can run in lockstep, and writes the GLSL that does."""

import re
from typing import NamedTuple

from ...compiler.lexer import mentions
from ...glsl import addressing
from ...glsl.program import capitalize
from ...glsl.source import function, lines
from ..translator.frame import indented
from ..translator.translation import Translation
from ..translator.unit import element_type
from .lanes import LANES_OF, Divergent, LaneWriter, Surroundings
from .statements import Statement, parse_function

_LONGEST_SOURCE = 12_000  # characters; the compiler sees most of it four times


class Lockstep(NamedTuple):
    definitions: tuple[str, ...]
    main: str


def in_lockstep(translation: Translation, start: str, spoiling: tuple[str, ...]) -> Lockstep | None:
    """None if it cannot be done, or would save no fetch. `start` comes before each call."""
    others = dict(translation.definitions)
    text = others.pop(translation.entry)
    column = f"pk_c{(translation.rank or 0) - 1}"
    if (
        sum(map(len, translation.definitions.values())) > _LONGEST_SOURCE
        or "pk_rand" in others
        or any(column in mentions(code) or "inout " in code for code in others.values())
    ):
        return None
    entry, results = parse_function(text), translation.results
    surroundings = _surroundings(translation, others, spoiling)
    varying = {column, *surroundings.results}
    try:
        writer = _settle(entry, surroundings, varying)
    except Divergent:
        return None
    parameters = [p for p in re.findall(r"[(,] ?([^(),]+)", entry.code) if not p.startswith("out ")]
    if not writer.shares_reads or any(p.split()[-1] in varying for p in parameters):
        return None

    parameters += [f"out {LANES_OF[result.type]} {result.code}" for result in results]
    header = f"void {translation.entry}({', '.join(parameters)}) {{{entry.mark}"
    rewritten = "\n".join([text[: text.index(entry.code)] + header, *indented(writer.lines), "}"])
    gathers = [_gather(name, *surroundings.getters[name]) for name in sorted(writer.gathered)]
    coordinates = [f"int pk_c{axis};" for axis in range((translation.rank or 0) - 1)]
    coordinates.append(f"ivec4 {column};")
    definitions = ("\n".join(coordinates), *others.values(), *gathers, rewritten)
    return Lockstep(definitions, _main(translation, start))


def _surroundings(
    translation: Translation, definitions: dict[str, str], spoiling: tuple[str, ...]
) -> Surroundings:
    charging = {"pk_passesLeft"}
    for name, code in definitions.items():  # each comes after those that it calls
        if not charging.isdisjoint(mentions(code)):
            charging.add(name)
    return Surroundings(
        {
            f"get{capitalize(name)}Flat": (element_type(array.dtype), f"gather{capitalize(name)}")
            for name, (array, _) in translation.inputs.items()
        },
        {
            name: mentions(code).count("out")
            for name, code in definitions.items()
            if name.endswith("_py") and not code.startswith("const ")
        },
        frozenset(charging - {"pk_passesLeft"}),
        tuple(result.code for result in translation.results),
        spoiling,
    )


def _settle(entry: Statement, surroundings: Surroundings, varying: set[str]) -> LaneWriter:
    body = entry.body
    if not body[-1].code.startswith("return"):  # it is reached only past the cap on loops
        body += (Statement("return;", ""),)
    while True:
        known = len(varying)
        writer = LaneWriter(surroundings, varying)
        writer.write_function(body)
        if len(varying) == known:
            return writer


def _gather(getter: str, type: str, name: str) -> str:
    lanes, stem = LANES_OF[type], getter.removesuffix("Flat")
    return function(
        f"{lanes} {name}(ivec4 index)",
        f"if (index == (index.x & ~3) + ivec4(0, 1, 2, 3)) return {stem}Texel(index.x >> 2);",
        f"if (index == index.x + ivec4(0, 1, 2, 3)) return {stem}Run(index.x);",
        f"return {lanes}({', '.join(f'{getter}(index.{lane})' for lane in 'xyzw')});",
    )


def _main(translation: Translation, start: str) -> str:
    rank, results = translation.rank or 0, translation.results
    last = rank - 1
    arguments = [*translation.arguments, *(f"{result.code}InRow" for result in results)]
    row = [
        addressing.unravel("first + done", "outShape", rank),
        *(f"pk_c{axis} = c{axis};" for axis in range(last)),
        f"pk_c{last} = clamp(c{last} - done + ivec4(0, 1, 2, 3), 0, outShape[{last}] - 1);",
        start,
        *(f"{LANES_OF[result.type]} {result.code}InRow;" for result in results),
        f"{translation.entry}({', '.join(arguments)});",
        *(
            f"pk_eachLane(if (lane >= done) {result.code}[lane] = {result.code}InRow[lane];)"
            for result in results
        ),
        f"done += outShape[{last}] - c{last};",
    ]
    return lines(
        "int first = getOutputIndex(), done = 0;",
        *(f"{LANES_OF[result.type]} {result.code};" for result in results),
        "// Once for each row that has elements in this texel.",
        function("while (done < 4 && first + done < outSize)", *row),
        *(f"setResult{k}({result.code});" for k, result in enumerate(results)),
    )

"""Decides whether a translation can run in lockstep, and writes the GLSL that does."""

from typing import NamedTuple

from ...compiler import tree
from ...compiler.listing import render
from ...compiler.tree import Function
from ...errors import ShaderCompileError
from ...glsl import addressing
from ...glsl.program import capitalize
from ...glsl.source import function, lines
from ..translator.translation import Translation
from .lanes import PASSES_LEFT, Divergent, LaneWriter, Surroundings, names_in
from .reading import LANES_OF, read

# The driver sees most of the code four times.
_LONGEST_SOURCE = 12_000  # characters
_MOST_INLINED_NAMES = 5_000


class Lockstep(NamedTuple):
    definitions: tuple[str, ...]
    main: str


def in_lockstep(translation: Translation, start: str) -> Lockstep | None:
    """None if it cannot be done, or would save no fetch. `start` comes before each call."""
    others = dict(translation.definitions)
    if sum(map(len, others.values())) > _LONGEST_SOURCE or "pk_rand" in others:
        return None
    if translation.inlined_size > _MOST_INLINED_NAMES:
        return None
    del others[translation.entry]
    try:
        definitions = read(translation).definitions
    except ShaderCompileError:  # it is past one of the parser's limits, which WebGL may not share
        return None
    functions = {node.signature.name: node for node in definitions if isinstance(node, Function)}
    entry, called = functions[translation.entry], [functions[n] for n in others if n in functions]
    column = f"pk_c{(translation.rank or 0) - 1}"
    if any(column in names_in(f) or "inout" in f.signature.directions for f in called):
        return None
    surroundings = _surroundings(translation, called)
    # A check is made lane by lane even if they agree, since perhaps none of them takes part.
    varying = {column, *surroundings.results, *_reaching("pk_fault", called)}
    try:
        writer = _settle(entry, surroundings, varying)
    except Divergent:
        return None
    given = [parameter for parameter in entry.parameters if parameter.storage != "out"]
    if not writer.shares_reads or any(parameter.name in varying for parameter in given):
        return None

    parameters = [f"{parameter.type} {parameter.name}" for parameter in given]
    parameters += [f"out {LANES_OF[result.type]} {result.code}" for result in translation.results]
    header = (f"void {translation.entry}({', '.join(parameters)}) {{", entry.beside)
    rewritten = render([*(("", mark) for mark in entry.above), header, *writer.lines, ("}", "")])
    gathers = sorted(
        _gather(getter.name, getter.result.name, surroundings.gathers[getter.name])
        for getter in writer.gathered
    )
    coordinates = [f"int pk_c{axis};" for axis in range((translation.rank or 0) - 1)]
    coordinates.append(f"ivec4 {column};")
    sections = ("\n".join(coordinates), *others.values(), *gathers, rewritten)
    return Lockstep(sections, _main(translation, start))


def _reaching(variable: str, called: list[Function]) -> frozenset[str]:
    """The functions that use a global variable, themselves or through others."""
    found: set[str] = set()
    for callee in called:  # each comes after those that it calls
        if not names_in(callee).isdisjoint([variable, *found]):
            found.add(callee.signature.name)
    return frozenset(found)


def _surroundings(translation: Translation, called: list[Function]) -> Surroundings:
    helpers = (f.signature.name for f in called if f.signature.name.endswith("_py"))
    return Surroundings(
        {f"get{name}Flat": f"gather{name}" for name in map(capitalize, translation.inputs)},
        _reaching("pk_fault", called).union(helpers),
        _reaching(PASSES_LEFT, called),
        tuple(result.code for result in translation.results),
    )


def _settle(entry: Function, surroundings: Surroundings, varying: set[str]) -> LaneWriter:
    body = entry.body
    if not isinstance(body[-1], tree.Jump):  # it is reached only past the cap on loops
        body = [*body, tree.Jump("return")]
    while True:
        known = len(varying)
        writer = LaneWriter(surroundings, varying)
        writer.write_function(body)
        if len(varying) == known:
            return writer


def _gather(getter: str, type: str, name: str) -> str:
    """An idle lane's index may be anything, and a run cannot start before the array."""
    lanes, stem = LANES_OF[type], getter.removesuffix("Flat")
    return function(
        f"{lanes} {name}(ivec4 index)",
        f"if (index == (index.x & ~3) + ivec4(0, 1, 2, 3)) return {stem}Texel(index.x >> 2);",
        f"if (index == max(index.x, 0) + ivec4(0, 1, 2, 3)) return {stem}Run(index.x);",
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

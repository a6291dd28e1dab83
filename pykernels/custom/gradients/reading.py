"""Turns a translation into a flow, whose inputs and results are real."""

import functools

from ...compiler.parser import parse
from ...compiler.tree import Declaration, Function, Shader, Variable
from ...glsl.program import capitalize
from ...glsl.source import SourceBuilder, function
from ..lockstep.reading import UNEXPANDED, offer_stand_ins
from ..translator.number_types import COMPLEXES, element_type, in_glsl
from ..translator.translation import Translation
from .expressions import Scalars, scalar_type
from .flow import REALS, Flow
from .modes import simplified
from .statements import StatementReader

FAULT = "Fault"  # the input that is not 0 if a check has failed


@functools.lru_cache(maxsize=256)
def flow_of(checked: Translation, is_guarded: bool) -> Flow:
    """It has no checks. If it is guarded, no loop runs once one has failed, so that all end.

    An element-wise kernel has one axis, and an input for each scalar of its arguments.
    """
    translation = checked.checking(frozenset()) if checked.doubts else checked
    rank = 1 if translation.rank is None else translation.rank
    flow = Flow(translation.name, rank, {}, dict(translation.definitions), ("", 0))
    flow.capped.update((file, line) for file, line, _ in translation.counted_loops)
    getters = {}
    for name, (array, _) in translation.inputs.items():
        parts = [name, f"{name}Imaginary"][: 1 + (array.dtype.kind == "c")]
        type = element_type(array.dtype)
        flow.inputs |= dict.fromkeys(parts, COMPLEXES.get(type, type))
        getters[f"get{capitalize(name)}"] = parts, array.rank, array.width

    shader = _parsed(translation)
    declared = {
        x.variable.name: x.variable for x in shader.definitions if isinstance(x, Declaration)
    }
    given = {
        name: _given(flow, declared[name], is_read=translation.rank is None)
        for name in translation.uniforms
    }
    given |= {f"pk_c{axis}": (index,) for axis, index in enumerate(flow.coordinates())}
    given |= {name: (flow.add("given", "float", detail=name),) for name in ("pk_nan", "pk_inf")}
    functions = {x.signature.name: x for x in shader.definitions if isinstance(x, Function)}
    reader = StatementReader(flow, getters, functions, lambda variable: given[variable.name])
    if is_guarded:
        flow.inputs[FAULT] = "uint"
        fault = flow.add("read", "uint", detail=FAULT)
        reader.is_alive = flow.add("==", "bool", fault, flow.constant(0, "uint"))
    reader.follow(functions["main"].body)
    for variable, value in reader.variables.items():
        if variable.name.startswith("pk_final"):
            flow.results += [x for x in value if flow.type(x) in REALS]
    return simplified(flow)


def _given(flow: Flow, variable: Variable, *, is_read: bool) -> Scalars:
    name, size, type = variable.name, variable.type.size, scalar_type(variable.type)
    if is_read:
        flow.inputs |= (parts := {f"{name}{k}": type for k in range(size)})
        return tuple(map(flow.read_own, parts))
    parts = {f"{name}[{k}]" if size > 1 else name: type for k in range(size)}
    return tuple(flow.add("given", type, detail=part) for part in parts)


def _parsed(translation: Translation) -> Shader:
    """The prelude is read before its macros become names, so it comes first."""
    source = SourceBuilder("")
    if translation.is_wide:
        source.offer_wide_prelude()
    offer_stand_ins(source, translation)
    helpers = [code for name, code in translation.definitions.items() if name.endswith("_py")]
    for name, code in translation.definitions.items():
        if not name.endswith("_py"):
            source.add(code)
    finals = (
        f"{in_glsl(result.type)} pk_final{k} = {result.code};"
        for k, result in enumerate(translation.results)
    )
    main = function("void main()", translation.statements, *finals)
    source.add("\n\n".join([UNEXPANDED, *helpers, main]))
    source.wide_types.clear()  # or they would be rewritten as pairs of words
    return parse(source.finish().text)

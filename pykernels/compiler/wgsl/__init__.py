"""Translates a GLSL compute shader to WGSL."""

import functools
from typing import NamedTuple

from .. import tree
from ..builtins import COMPUTE_VARIABLES
from ..listing import render
from ..parser import parse
from ..tree import Declaration, Function, Shader, Signature
from .names import safe_name, type_name
from .statements import StatementPrinter
from .uniforms import lay_out

_BUILTINS = {
    "gl_GlobalInvocationID": "global_invocation_id",
    "gl_LocalInvocationID": "local_invocation_id",
    "gl_LocalInvocationIndex": "local_invocation_index",
    "gl_WorkGroupID": "workgroup_id",
    "gl_NumWorkGroups": "num_workgroups",
}
_SUBGROUP_CALLS = ("subgroupShuffle(", "subgroupBallot(")
# A branch that whole subgroups take alike is safe, but WGSL's analysis cannot see that.
_SUBGROUPS = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);"

_Printed = tuple[str, dict[str, str]]  # code, and the definitions that it needs


class Wgsl(NamedTuple):
    """A module whose entry point is `main`, with its uniforms in a struct at binding 0."""

    text: str
    uniform_words: int  # the size of that struct, in words of 4 bytes
    uniforms: dict[str, tuple[int, ...]]  # the word for each scalar, in GLSL's order


def to_wgsl(text: str) -> Wgsl:
    """Raises ShaderCompileError if the GLSL is wrong, or uses what only fragment shaders have."""
    return print_wgsl(parse(text, as_compute=True))


def print_wgsl(shader: Shader) -> Wgsl:
    declarations = [node for node in shader.definitions if isinstance(node, Declaration)]
    uniforms, words, offsets = lay_out(
        node.variable for node in declarations if node.variable.storage == "uniform"
    )
    variables = [_global(node) for node in declarations if node.variable.storage != "uniform"]
    late = tuple(node for node in declarations if node.initial and node.initial.value is None)
    sizes = [node.size for node in shader.definitions if isinstance(node, tree.WorkGroup)]
    entry = f"@compute @workgroup_size({', '.join(map(str, sizes[0] if sizes else (1,)))})"

    # Built-in variables are handed down as parameters. In a global, the work group's number would
    # not count as uniform, and no barrier could depend on it.
    builtins_of: dict[Signature, tuple[str, ...]] = {}
    printed: dict[tree.Statement, _Printed] = {}
    for signature, function in shader.reached.items():
        passed = tuple([builtins_of[callee] for callee in function.callees])
        own = [variable.name for variable in function.globals if variable.storage == "builtin"]
        builtins_of[signature] = taken = tuple(sorted(set(own).union(*passed)))
        start = (entry, late) if signature.name == "main" else ("", ())
        printed[function] = _function(function, taken, passed, *start)

    functions = [printed[node] for node in shader.definitions if node in printed]
    helpers: dict[str, str] = {}
    for _, needed in (*variables, *functions):
        helpers |= needed
    sections = [uniforms, "\n".join(code for code, _ in variables), *helpers.values()]
    sections += [code for code, _ in functions]
    if any(name in code for code, _ in functions for name in _SUBGROUP_CALLS):
        sections.insert(0, _SUBGROUPS)
    return Wgsl("\n\n".join(filter(None, sections)) + "\n", words, offsets)


@functools.lru_cache(maxsize=512)
def _global(node: Declaration) -> _Printed:
    printer, variable = StatementPrinter({}), node.variable
    declared = f"{safe_name(variable.name)}: {printer.helpers.type(variable.type)}"
    if "atomic" in variable.layout:
        declared = declared.replace("<u32", "<atomic<u32>").replace("<i32", "<atomic<i32>")
    if node.initial and node.initial.value is not None:
        declared += f" = {printer.code(node.initial)[0]}"
    if variable.storage == "buffer":
        access = "read" if variable.is_readonly else "read_write"
        keyword = f"@group(0) @binding({variable.layout['binding']}) var<storage, {access}>"
    elif variable.value is not None:
        keyword = "const"
    else:
        keyword = "var<workgroup>" if variable.storage == "shared" else "var<private>"
    lines = [*(("", comment) for comment in node.above), (f"{keyword} {declared};", node.beside)]
    return render(lines), printer.helpers.definitions


@functools.lru_cache(maxsize=1024)
def _function(
    node: Function,
    taken: tuple[str, ...],
    passed: tuple[tuple[str, ...], ...],
    entry: str,
    late: tuple[Declaration, ...],
) -> _Printed:
    """`late` are the globals whose initial values are worked out when `main` starts."""
    printer = StatementPrinter(dict(zip(node.callees, passed, strict=True)))
    parameters = [
        f"@builtin({_BUILTINS[name]}) " * bool(entry)
        + f"{name}: {type_name(COMPUTE_VARIABLES[name].type)}"
        for name in taken
    ]
    first = [
        tree.Evaluate(tree.Assignment("", tree.Name(declaration.variable), declaration.initial))
        for declaration in late
        if declaration.initial
    ]
    printer.function(node, entry, parameters, first)
    return render(printer.lines), printer.helpers.definitions

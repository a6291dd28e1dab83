"""Shows up a fault of llvmpipe, which silently ends every loop once a fragment has made 65,535
passes in all. A last loop that is cut short proves that this has happened.
"""

from ...compiler import tree
from ...compiler.parser import parse
from ...compiler.tree import Function, Shader
from ...compiler.walk import replaced

# 0x7fffffff is NaN, or the largest int.
_CHECK = """
{declarations}
void pk_unchecked() {{}}
void main() {{
  pk_unchecked();
  int left = int(gl_FragCoord.w) + 1;
  while (left > 0) left--;
  if (left > 0) {targets} = uvec4(0x7fffffffu);
}}
"""


def with_loop_check(shader: Shader) -> Shader:
    """The same program, whose results are spoiled if a loop was cut short."""
    declared = (node.variable for node in shader.definitions if isinstance(node, tree.Declaration))
    targets = [v.name for v in declared if v.storage == "output" and v.type.name == "uvec4"]
    if not targets:
        return shader
    declarations = f"uvec4 {', '.join(targets)};"
    check = parse(_CHECK.format(declarations=declarations, targets=" = ".join(targets)))
    unchecked, main = check.reached.values()

    def renamed(function: Function) -> Function:
        is_main = function.signature == main.signature
        return replaced(function, signature=unchecked.signature) if is_main else function

    shader = shader.with_functions(renamed)
    return shader._replace(
        definitions=[*shader.definitions, main], reached={**shader.reached, main.signature: main}
    )

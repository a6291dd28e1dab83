"""Gives a translation its types, by parsing it among stand-ins for what a Program supplies."""

from ...compiler.parser import parse
from ...compiler.tree import Shader
from ...glsl.program import capitalize
from ...glsl.source import SourceBuilder, function
from ...glsl.types import SCALAR_TYPE, TEXEL_TYPE
from ..translator.number_types import element_type, in_glsl
from ..translator.translation import Translation

LANES_OF = {SCALAR_TYPE[t]: TEXEL_TYPE[t] for t in SCALAR_TYPE if t.kind != "c"}

# In the kernel's own function, the prelude's macros keep their names.
UNEXPANDED = """
#undef pk_nan
#undef pk_inf
#undef opaque
#undef opaqueTruth
float pk_nan, pk_inf;
bool opaqueTruth(bool condition) { return condition; }
""" + "".join(f"{t} opaque({t} x) {{ return x; }}\n" for t in ("float", "vec2", "vec3", "vec4"))


def read(translation: Translation) -> Shader:
    offer_stand_ins(source := SourceBuilder(""), translation)
    for name, code in translation.definitions.items():
        source.add(UNEXPANDED * (name == translation.entry) + code)
    source.add("void main() {}")
    return parse(source.finish().text)


def offer_stand_ins(source: SourceBuilder, translation: Translation) -> None:
    for axis in range(translation.rank or 0):
        source.declare(f"int pk_c{axis};")
    for name, (type, _) in translation.uniforms.items():
        source.declare(f"uniform {in_glsl(type)} {name};")
    source.offer_shape("outShape", (1,) * 8, as_uniform=True)
    for name, (array, _) in translation.inputs.items():
        source.offer_shape(f"{name}Shape", (1,) * 8, as_uniform=True)
        scalar = in_glsl(element_type(array.dtype))
        lanes = LANES_OF.get(scalar, scalar)
        for form, type in ("Flat", scalar), ("Texel", lanes), ("Run", lanes):
            getter = f"get{capitalize(name)}{form}"
            source.offer(getter, function(f"{type} {getter}(int index)", f"return {type}(0);"))

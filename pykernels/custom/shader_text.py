"""The shader that a program becomes on stored inputs. Writing it needs no GPU."""

from collections.abc import Sequence

from ..backends.layout import Layout
from ..dtypes import DType, Shape
from ..flags import current_settings
from ..glsl.compiler import compile_group
from ..glsl.group import Term
from ..glsl.program import ProgramSpec
from .lines import ShaderText

_USUAL_LAYOUT = Layout(width=256, layer_texels=256, layers=1)


def shader_text(spec: ProgramSpec, inputs: Sequence[tuple[Shape, DType]]) -> ShaderText:
    settings = current_settings()
    terms = tuple(
        Term(key, _USUAL_LAYOUT, (), shape, dtype, settings)
        for key, (shape, dtype) in enumerate(inputs)
    )
    root = Term(len(terms), spec, terms, spec.shape, spec.outputs[0][1], settings)
    return ShaderText(compile_group(root, root, _USUAL_LAYOUT).source.text)

"""The shader that a program becomes on stored inputs. Writing it needs no GPU."""

from collections.abc import Sequence

from ..backends.layout import Layout
from ..dtypes import DType, Shape
from ..flags import current_settings
from ..glsl.compiler import compile_group
from ..glsl.group import Term
from ..glsl.program import ProgramSpec
from .lines import ShaderText

_TEXTURE = Layout(width=256, layer_texels=256, layers=1)
_BUFFER = _TEXTURE._replace(width=0)

Inputs = Sequence[tuple[Shape, DType]]


def glsl_text(spec: ProgramSpec, inputs: Inputs) -> ShaderText:
    return ShaderText(_source(spec, inputs, _TEXTURE))


def wgsl_text(spec: ProgramSpec, inputs: Inputs) -> ShaderText:
    from ..compiler.wgsl import to_wgsl  # WebGL never needs it

    return ShaderText(to_wgsl(_source(spec, inputs, _BUFFER)).text)


def _source(spec: ProgramSpec, inputs: Inputs, layout: Layout) -> str:
    settings = current_settings()
    terms = tuple(
        Term(key, layout, (), shape, dtype, settings) for key, (shape, dtype) in enumerate(inputs)
    )
    root = Term(len(terms), spec, terms, spec.shape, spec.outputs[0][1], settings)
    return compile_group(root, root, layout).source.text

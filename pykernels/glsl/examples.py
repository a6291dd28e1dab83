"""Runs a Program for many examples in one draw. Its code sees the arrays of one example alone."""

import dataclasses
import math

from ..compiler.lexer import rename
from ..dtypes import Shape
from ..primitives.custom import Examples
from .accessors import OUTPUT_INDEX, offer_accessors
from .group import Term
from .movement import Movement, freeze_movement
from .program import ProgramSpec
from .readers import Readers
from .source import SourceBuilder, function, tidy

_MAIN = function(
    "void main()",
    f"""
    pk_example = {OUTPUT_INDEX};
    {OUTPUT_INDEX} = splitOff(pk_example, pk_exampleRow);
    pk_exampleMain();
    """,
)


class _OwnPart(Movement):
    """The part of an input that belongs to the example being computed."""

    name = "own part"
    code = "return getXFlat(pk_example * size + index);"

    def __init__(self, shape: Shape) -> None:
        self.output_shape, self.shape_uniforms = shape, {"size": (size := math.prod(shape))}
        self.packed_code = (
            "return getXRun(pk_example * size + index);"
            if size % 4
            else "return getXTexel(pk_example * (size >> 2) + texel);"
        )


def offer_example(
    source: SourceBuilder, readers: Readers, term: Term, spec: ProgramSpec, examples: Examples
) -> str:
    """Offer one example's accessors, and give the code that runs the program on them."""
    inputs = tuple(
        x
        if own is None
        else Term(-1, freeze_movement(_OwnPart(own)), (x,), own, x.dtype, term.settings)
        for x, own in zip(term.inputs, examples.inputs, strict=True)
    )
    one = dataclasses.replace(term, inputs=inputs)
    offer_accessors(source, readers, one, spec._replace(shape=examples.shape))
    source.offer("pk_example", "int pk_example;")
    sizes = {"pk_exampleRow": spec.shape[1], "pk_exampleSize": math.prod(examples.shape)}
    for name, size in (sizes | {"outSize": math.prod(spec.shape)}).items():
        source.offer_shape(name, size, as_uniform=term.settings.WEBGL_USE_SHAPES_UNIFORMS)
    code = rename(tidy(spec.code), {"main": "pk_exampleMain", "outSize": "pk_exampleSize"})
    return f"{code}\n\n{_MAIN}"

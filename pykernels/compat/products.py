"""Matrix products."""

from ..ops.array import Array
from ..ops.elementwise import add
from ..ops.manipulation.shaping import matrix_transpose, with_min_rank
from ..ops.products import einsum, matmul
from .activation import apply_activation
from .narrowing import alike
from .registry import builtin


@builtin("BatchMatMul")
def batch_mat_mul(
    a: Array, b: Array, *, transpose_a: bool = False, transpose_b: bool = False
) -> Array:
    a, b = with_min_rank("BatchMatMul", a, 2), with_min_rank("BatchMatMul", b, 2)
    left = matrix_transpose(a) if transpose_a else a
    right = matrix_transpose(b) if transpose_b else b
    if left.shape[-1] != right.shape[-2]:
        raise ValueError(
            f"BatchMatMul: the inner sizes {left.shape[-1]} and {right.shape[-2]} must match; the "
            f"shapes are {a.shape} and {b.shape}, with {transpose_a=} and {transpose_b=}"
        )
    return matmul(left, right)


@builtin("_FusedMatMul")
def fused_mat_mul(
    a: Array,
    b: Array,
    bias: Array | None = None,
    prelu_activation_weights: Array | None = None,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    activation: str | None = None,
    leakyrelu_alpha: float | None = None,
) -> Array:
    result = batch_mat_mul(a, b, transpose_a=transpose_a, transpose_b=transpose_b)
    if bias is not None:
        result = add(*alike(result, bias))
    return apply_activation(result, activation, prelu_activation_weights, leakyrelu_alpha)


@builtin("Einsum")
def einstein_sum(*tensors: Array, equation: str) -> Array:
    """This takes less than pk.einsum, and callers match the words of its refusals."""
    if equation.count("->") != 1:
        raise ValueError(f"Einsum: Expecting exactly one arrow (->) in {equation!r}")
    left, output = equation.replace(" ", "").split("->")
    terms = left.split(",")
    if len(terms) != len(tensors):
        raise ValueError(f"Einsum: Expected {len(terms)} input tensors, received {len(tensors)}")
    if len(tensors) > 2:
        raise ValueError("Einsum cannot take more than 2 input tensors; pk.einsum can")
    if any(len(set(term)) < len(term) for term in terms):
        raise ValueError(
            f"Einsum: the diagonal or ellipsis in {equation!r} is not implemented yet in "
            "TensorFlow.js's kernel; pk.einsum has both"
        )
    if unknown := [label for label in output if label not in left]:
        raise ValueError(
            f"Output subscripts contain the label {unknown[0]} not present in the input subscripts."
        )
    sizes: dict[str, int] = {}
    for term, x in zip(terms, tensors, strict=True):
        for axis, (label, size) in enumerate(zip(term, x.shape, strict=False)):
            if sizes.setdefault(label, size) != size:
                raise ValueError(
                    f"Einsum: expected dimension {sizes[label]} at axis {axis} of input shaped "
                    f"[{','.join(map(str, x.shape))}], but it is {size}"
                )
    return einsum(equation, *tensors)

"""Matrix products."""

import pykernels as pk

from .registry import Value, operator


@operator("MatMul")
def matmul(a: Value, b: Value) -> Value:
    return pk.matmul(a, b)


def operand_order(rank: int, attributes: Value) -> tuple[int, ...]:
    is_swapped = attributes.get("transB") and rank > 1
    return (*range(rank - 2), rank - 1, rank - 2) if is_swapped else tuple(range(rank))


@operator("Gemm", weight_order=operand_order)
def general_product(
    a: Value,
    b: Value,
    c: Value = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    result = pk.matmul(pk.matrix_transpose(a) if transA and a.ndim > 1 else a, b.T if transB else b)
    if alpha != 1:
        result = result * alpha
    if c is not None and beta:
        result = result + (c if beta == 1 else c * beta)
    return result.astype(a.dtype, copy=False)


@operator("Einsum")
def einsum(first: Value, *others: Value, equation: str) -> Value:
    return pk.einsum(equation, first, *others)


@operator("Det")
def determinant(x: Value) -> Value:
    return pk.linalg.det(x)

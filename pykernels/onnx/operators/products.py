"""Matrix products."""

import pykernels as pk

from .registry import Value, operator


@operator("MatMul")
def matmul(a: Value, b: Value) -> Value:
    return pk.matmul(a, b)


@operator("Gemm", weight_order=lambda rank, given: (1, 0) if given.get("transB") else (0, 1))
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

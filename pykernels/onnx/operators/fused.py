"""The runs of operators that ONNX Runtime's optimiser joins. Fusion joins them again here."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import pykernels as pk

from .activations import hard_sigmoid, leaky_relu
from .layout import pointwise
from .normalization import layer_norm, rms_norm
from .products import general_product, matmul, operand_order
from .registry import Value, operator
from .windows import AutoPad, PerAxis, convolve, filter_order

Activation: TypeAlias = Literal["", "Clip", "HardSigmoid", "LeakyRelu", "Relu", "Sigmoid", "Tanh"]

# Each with the number of its settings.
_ACTIVATIONS: dict[str, tuple[int, Callable[..., Value]]] = {
    "": (0, lambda x: x),
    "Clip": (2, pk.clip),
    "HardSigmoid": (2, lambda x, alpha, beta: hard_sigmoid(x, alpha=alpha, beta=beta)),
    "LeakyRelu": (1, lambda x, alpha: leaky_relu(x, alpha=alpha)),
    "Relu": (0, pk.nn.relu),
    "Sigmoid": (0, pk.nn.sigmoid),
    "Tanh": (0, pk.tanh),
}


@pointwise
def _activated(x: Value, residue: Value, *, name: Activation, settings: Sequence[float]) -> Value:
    count, function = _ACTIVATIONS[name]
    if len(settings) != count:
        raise ValueError(f"the activation {name!r} takes {count} settings, not {list(settings)}")
    return function(x if residue is None else x + residue, *settings)


@operator("com.microsoft.FusedConv", weight_order=filter_order)
def fused_convolution(
    x: Value,
    filters: Value,
    bias: Value = None,
    residue: Value = None,
    *,
    activation: Activation = "",
    activation_params: Sequence[float] = (),
    auto_pad: AutoPad = "NOTSET",
    dilations: PerAxis = None,
    group: int = 1,
    kernel_shape: PerAxis = None,
    pads: PerAxis = None,
    strides: PerAxis = None,
) -> Value:
    result = convolve(
        x,
        filters,
        bias,
        auto_pad=auto_pad,
        dilations=dilations,
        group=group,
        kernel_shape=kernel_shape,
        pads=pads,
        strides=strides,
    )
    return _activated(result, residue, name=activation, settings=activation_params)


@operator("com.microsoft.FusedGemm", weight_order=operand_order)
def fused_general_product(
    a: Value,
    b: Value,
    c: Value = None,
    *,
    activation: Activation = "",
    activation_alpha: float | None = None,
    activation_beta: float | None = None,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    result = general_product(a, b, c, alpha=alpha, beta=beta, transA=transA, transB=transB)
    settings = [value for value in (activation_alpha, activation_beta) if value is not None]
    return _activated(result, None, name=activation, settings=settings)


@operator("com.microsoft.FusedMatMul", weight_order=operand_order)
def fused_product(
    a: Value,
    b: Value,
    *,
    alpha: float = 1.0,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
) -> Value:
    def arranged(x: Value, swaps: int, has_rows_first: int) -> Value:
        x = pk.moveaxis(x, 0, -2) if has_rows_first else x
        return pk.matrix_transpose(x) if swaps and x.ndim > 1 else x

    result = matmul(arranged(a, transA, transBatchA), arranged(b, transB, transBatchB))
    return result if alpha == 1 else result * alpha


@operator("com.microsoft.SkipLayerNormalization")
def skip_layer_norm(
    x: Value,
    skip: Value,
    scale: Value,
    offset: Value = None,
    bias: Value = None,
    *,
    outputs: int,
    epsilon: float = 1e-12,
) -> list[Value]:
    total = x + skip if bias is None else x + skip + bias
    return [*layer_norm(total, scale, offset, outputs=outputs, epsilon=epsilon), total]


@operator("com.microsoft.SkipSimplifiedLayerNormalization")
def skip_simplified_norm(
    x: Value, skip: Value, scale: Value, bias: Value = None, *, epsilon: float = 1e-12
) -> list[Value]:
    total = x + skip if bias is None else x + skip + bias
    result, inverse = rms_norm(total, scale, epsilon=epsilon)
    return [result, pk.zeros_like(inverse), inverse, total]


@operator("com.microsoft.EmbedLayerNormalization")
def embed_and_normalize(
    ids: Value,
    segments: Value = None,
    word_table: Value = None,
    position_table: Value = None,
    segment_table: Value = None,
    scale: Value = None,
    offset: Value = None,
    mask: Value = None,
    positions: Value = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: Literal[0, 1] = 1,
) -> list[Value]:
    """`mask_index_type` only tells whether the second result, each row's length, is used."""
    lacks_one = any(value is None for value in (word_table, position_table, scale, offset))
    if lacks_one or (segments is None) != (segment_table is None):
        raise ValueError("EmbedLayerNormalization lacks a table, the ids for one, or its scale")
    batch, count = ids.shape
    if positions is None and count > len(position_table):
        raise ValueError(f"the model takes at most {len(position_table)} tokens, not {count}")
    places = position_table[:count] if positions is None else pk.take(position_table, positions, 0)
    total = pk.take(word_table, ids, 0) + places
    if segments is not None:
        total = total + pk.take(segment_table, segments, 0)
    lengths = pk.zeros(batch, pk.int32) if mask is None else pk.sum(mask == 1, 1, pk.int32)
    return [pk.nn.layer_norm(total, scale, offset, eps=epsilon), lengths, total]

"""Copies a node's value to the host."""

import numpy as np

from ..dtypes import HostArray
from ..errors import TracedValueError
from ..webgl.device import get_device
from ..webgl.transfers import download, download_async
from . import tape
from .evaluate import evaluate
from .node import Node


def read(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    _evaluate_for_host(node)
    return download(get_device(), node.buffers[0], node.size, node.dtype).reshape(node.shape)


async def read_async(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    _evaluate_for_host(node)
    flat = await download_async(get_device(), node.buffers[0], node.size, node.dtype)
    return flat.reshape(node.shape)


def _evaluate_for_host(node: Node) -> None:
    if tape.active and tape.tracking([node]):
        raise TracedValueError(
            "this value is being differentiated, and its gradient cannot follow it to the host; "
            "to read it as a constant, read pk.stop_gradient(x)"
        )
    evaluate([node])

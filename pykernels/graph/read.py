"""Copies a node's value to the host."""

import numpy as np

from ..dtypes import HostArray
from ..webgl.device import get_device
from ..webgl.transfers import download, download_async
from .evaluate import evaluate
from .node import Node


def read(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    evaluate([node])
    return download(get_device(), node.buffers[0], node.size, node.dtype).reshape(node.shape)


async def read_async(node: Node) -> HostArray:
    if node.size == 0:
        return np.empty(node.shape, node.dtype)
    evaluate([node])
    flat = await download_async(get_device(), node.buffers[0], node.size, node.dtype)
    return flat.reshape(node.shape)

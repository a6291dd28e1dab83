"""Python's side of backend.js: it holds the Arrays, and JavaScript holds their handles."""

import asyncio
import itertools
import traceback

import js
import numpy as np
from pyodide.ffi import to_js

import pykernels as pk

# The dtypes of TensorFlow.js, and the lanes of the typed array that carries each.
LANES = {"float32": np.float32, "int32": np.int32, "bool": np.uint8, "complex64": np.float32}


def _typed(data):
    return to_js(data.ravel().view(LANES[data.dtype.name]))


class Bridge:
    def __init__(self):
        self._arrays = {}
        self._handles = itertools.count(1)

    def kernel_names(self):
        return to_js(pk.kernel_names())

    def write(self, values, shape, dtype):
        lanes = np.asarray(values.to_py(), LANES[dtype])
        data = lanes.view(dtype) if dtype == "complex64" else lanes.astype(dtype)
        return self._hold(pk.asarray(data.reshape(shape.to_py())))

    def read(self, handle):
        return _typed(self._arrays[handle].numpy())

    def read_async(self, handle):
        """A spec may dispose of its tensor before the answer comes."""
        array = self._arrays[handle]

        async def read():
            return _typed(array.numpy())

        return asyncio.ensure_future(read())

    def release(self, handle):
        del self._arrays[handle]

    def run(self, name, operands, attrs):
        operands = operands.to_py(depth=1)
        if isinstance(operands, list):
            inputs = [self._look_up(operand) for operand in operands]
        else:
            inputs = {key: self._look_up(operand) for key, operand in operands.items()}
        try:
            results = pk.run_kernel(name, inputs, attrs.to_py())
        except (ValueError, IndexError) as error:  # some specs compare these messages whole
            answer = {"error": str(error)}
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            file = place.filename.rpartition("site-packages/")[2]
            answer = {"error": f"{error} ({type(error).__name__} at {file}:{place.lineno})"}
        else:
            is_list = isinstance(results, list)
            answer = list(map(self._describe, results)) if is_list else self._describe(results)
        return to_js(answer, dict_converter=js.Object.fromEntries)

    def _look_up(self, operand):
        if js.Array.isArray(operand):
            return list(map(self._look_up, operand))
        return self._arrays[operand] if isinstance(operand, int) else operand

    def _hold(self, array):
        handle = next(self._handles)
        self._arrays[handle] = array
        return handle

    def _describe(self, array):
        if array.dtype.name not in LANES:
            raise TypeError(f"a kernel returned {array.dtype}, which TensorFlow.js does not have")
        return {"handle": self._hold(array), "shape": list(array.shape), "dtype": array.dtype.name}


async def start(backend):
    pk.flags.BACKEND = backend
    await pk.init()
    return Bridge()

"""Kernels and `pk.vmap`, which Python could only run one element at a time.

The GPU runs them for both sides, and Python runs a sample of the elements to compare with.
"""

import functools
import itertools
import math
import random
import time
from dataclasses import dataclass

import numpy as np

import pykernels as pk
from pykernels.custom.simulation import World, simulate
from pykernels.custom.translator.number_types import DOUBLES, element_of
from pykernels.custom.vectors import Vector

from .limits import Obstacle, check_size
from .tallies import Jitter, Tally

_CALL_SECONDS = 0.2
_SAMPLED_CALLS = 8  # of each function
_MOST_ELEMENTS = 2**14


@dataclass
class Coverage:
    calls: int = 0
    compared: int = 0
    total: int = 0


class Sampler:
    """`library` is NumPy dressed as pykernels."""

    def __init__(self, library, referee):
        self._library, self._referee = library, referee
        self.tallies = []
        self.coverage = {}  # by the function's name

    def kernel(self, function=None, /, **options):
        if function is None:
            return functools.partial(self.kernel, **options)
        return _Kernel(pk.kernel(function, **options), self._run_kernel)

    def vmap(self, function, in_axes=0, out_axes=0):
        return functools.partial(self._run_mapped, function, in_axes, out_axes)

    def _run_kernel(self, kernel, *args, shape=None, **kwargs):
        def compute(positions, jitter):
            world = functools.partial(_JitteredWorld, jitter) if jitter else World
            parts = kernel._python_function, call.translation, call.arguments, call.grid
            return simulate(*parts, positions, world)

        if self._library.is_lending:
            return kernel(*args, shape=shape, **kwargs)
        with self._library.lending():
            results = _read(kernel(*args, shape=shape, **kwargs))
            call = kernel._prepare(args, kwargs, shape)
            count, rank = math.prod(call.grid), len(call.grid)
            rows = [x.reshape(count, *x.shape[rank:]) for x in pk.tree.leaves(results)]
            self._compare(kernel.__name__, rows, compute)
        return self._adopted(results)

    def _run_mapped(self, function, in_axes, out_axes, *args):
        def example(position):
            def take(axis, tree):
                return pk.tree.map(lambda x: np.take(x, position, axis), tree)

            parts = (
                x if axis is None else take(axis, x) for axis, x in zip(axes, args, strict=True)
            )
            return pk.tree.leaves(function(*pk.tree.map(self._referee.adopt, tuple(parts))))

        def compute(positions, jitter):
            usual, self._referee.jitter = self._referee.jitter, jitter
            with self._library.looping():
                columns = zip(*map(example, positions), strict=True)
            self._referee.jitter = usual
            return [np.array(column) for column in columns]

        mapped = pk.vmap(function, in_axes, out_axes)
        if self._library.is_lending:
            return mapped(*args)
        axes = in_axes if isinstance(in_axes, tuple | list) else [in_axes] * len(args)
        if not all(isinstance(axis, int) for axis in (out_axes, *filter(None, axes))):
            raise Obstacle("NumPy has nothing like pk.vmap with nested axes.")
        with self._library.lending():
            results = _read(mapped(*args))
        rows = [np.moveaxis(x, out_axes, 0) for x in pk.tree.leaves(results)]
        self._compare(getattr(function, "__name__", "pk.vmap"), rows, compute)
        return self._adopted(results)

    def _compare(self, name, rows, compute):
        coverage = self.coverage.setdefault(name, Coverage())
        coverage.calls += 1
        coverage.total += len(rows[0])
        if self._referee.jitter or coverage.calls > _SAMPLED_CALLS or not len(rows[0]):
            return
        positions = []
        expected = compute(_sample(len(rows[0]), positions), None)
        coverage.compared += len(positions)
        self.tallies.append(tally := Tally([x[positions] for x in rows], expected))
        while tally.wants_rerun:
            tally.add_rerun(compute(positions, Jitter(tally.reruns)))

    def _adopted(self, results):
        return pk.tree.map(lambda x: self._referee.adopt(x, is_rounded=True), results)


class _Kernel:
    def __init__(self, kernel, run):
        self._kernel, self._run = kernel, run

    def __call__(self, *args, **kwargs):
        return self._run(self._kernel, *args, **kwargs)

    def __getattr__(self, name):
        return getattr(self._kernel, name)


class _JitteredWorld(World):
    def __init__(self, jitter, translation):
        super().__init__(translation)
        self._jitter = jitter

    def binary(self, a, symbol, b, type=None):
        result = World.binary(a, symbol, b, type)
        dtype = np.float64 if element_of(type) in DOUBLES else np.float32
        if isinstance(result, Vector):
            return result.map(lambda x: self._jitter.number(x, dtype))
        return self._jitter.number(result, dtype) if isinstance(result, float) else result


def _read(results):
    check_size(sum(x.size for x in pk.tree.leaves(results)))
    return pk.tree.map(np.array, results)


def _sample(count, taken):
    """Positions, for as long as there is time. The two ends come first, as faults favour them."""
    inner = random.Random(count).sample(range(1, count - 1), min(max(count - 2, 0), _MOST_ELEMENTS))
    end = time.monotonic() + _CALL_SECONDS
    for position in itertools.chain({0, count - 1}, inner):
        taken.append(position)
        yield position
        if len(taken) > 2 and time.monotonic() > end:
            return

import dataclasses

import numpy as np
import pytest
from support import assert_identical, counting, sample
from table import ALL, Row, check, each_row

import pykernels as pk
from pykernels.webgl.device import get_device


def whole(shape, seed=0):
    """Floats whose products are exact in any order of summation."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float32)


def assert_product(left, right):
    a, b = whole(left), whole(right, 1)
    assert_identical(pk.matmul(a, b), a @ b)


@pytest.fixture(params=[8, 4, 2, 1])
def render_targets(request, monkeypatch):
    info = dataclasses.replace(get_device().info, max_render_targets=request.param)
    monkeypatch.setattr(get_device(), "info", info)


SHAPES = [
    [(5, 7), (7, 3)],
    [(7,), (7,)],
    [(8,), (2, 8, 4)],
    [(2, 3, 8), (8,)],
    [(2, 1, 3, 6), (3, 6, 5)],
    [(3, 0), (0, 2)],
    [(0, 2, 3), (3, 2)],
]


@each_row([Row("matmul", shapes=SHAPES, dtypes=ALL, atol=1e-5)])
def test_against_numpy(row):
    check(row)


def test_transposed_operands():
    a, b = whole((2, 9, 6)), whole((2, 5, 9), 1)
    x, y = (pk.transpose(each, (0, 2, 1)) for each in (a, b))
    assert_identical(pk.matmul(x, y), a.mT @ b.mT)


def test_fewer_render_targets(render_targets):
    assert_product((67, 30), (30, 70))
    assert_product((3, 32, 16), (3, 16, 24))


def test_work_after_the_product_joins_its_draw():
    a, b, bias = whole((64, 32)), whole((32, 48), 1), sample(48)
    result = pk.nn.relu(pk.matmul(a, b) + bias)
    with counting() as change:
        assert_identical(result, np.maximum(a @ b + bias, 0))
    assert change.draws == 1

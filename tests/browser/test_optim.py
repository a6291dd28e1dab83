"""Clipping, AdamW, dropout and checkpoints. references/optimisers.py runs PyTorch."""

import io

import numpy as np
import pytest
from support import assert_identical, assert_matches, sample

import pykernels as pk


@pytest.mark.parametrize("kind", ["norm", "value"])
def test_adamw_with_clipping_follows_pytorch(kind):
    torch, optimiser = np.load("optimisers.npz"), pk.optim.AdamW(0.1)

    @pk.jit
    def step(parameters, state, gradients, limit):
        clipped, norm = pk.optim.clip_by_global_norm(gradients, limit)
        if kind == "value":
            clipped = pk.optim.clip_by_value(gradients, limit)
        return *optimiser.update(parameters, clipped, state), norm

    parameters = {name: pk.asarray(torch[f"start.{name}"]) for name in "wb"}
    state = optimiser.init(parameters)
    for number in range(5):
        gradients = {name: torch[f"gradients.{name}"][number] for name in "bw"}
        parameters, state, norm = step(parameters, state, gradients, 1.5)
        assert_matches(norm, torch[f"norm.{number}"])
    assert step.why_not_replayed() is None
    for name, parameter in parameters.items():
        assert_matches(parameter, torch[f"after {kind}.{name}"])


@pytest.mark.parametrize(("scale", "limit"), [(1e25, 2), (3e38, 2), (3e38, 1e-9), (1e-25, 1e-26)])
def test_the_global_norm_neither_overflows_nor_underflows(scale, limit):
    gradients = [np.float32([1, -0.5, 1]) * scale, np.float32([0, 0.25, -1]) * scale]
    clipped, norm = pk.optim.clip_by_global_norm(gradients, limit)
    exact = np.linalg.norm(np.float64(gradients))
    assert_matches(norm, exact, atol=0)
    for ours, given in zip(clipped, gradients, strict=True):
        assert_matches(ours, np.float64(given) / exact * limit, atol=0)


def test_clipping_leaves_small_gradients_alone_and_hides_no_nan():
    for gradient in (sample(3), np.zeros(3, np.float32)):
        assert_identical(pk.optim.clip_by_global_norm(gradient, 100)[0], gradient)
    clipped, norm = pk.optim.clip_by_global_norm(np.float32([1, np.nan, 0]), 100)
    assert np.isnan([*clipped.tolist(), norm.item()]).all()
    assert_identical(pk.optim.clip_by_value(np.float32([-9, np.nan, 1]), 2), [-2, np.nan, 1])
    clipped, norm = pk.optim.clip_by_global_norm({"empty": pk.zeros((0, 2))}, 1)
    assert (clipped["empty"].shape, norm.item()) == ((0, 2), 0)


@pytest.mark.slow
@pytest.mark.webgl  # dtypes are settled above the back ends, and doubles are slow to compile
def test_clipping_keeps_each_dtype():
    gradients = [np.float16([60000, 60000]), np.complex64([3e4 + 4e4j]), np.array(1e4 / 3)]
    clipped, norm = pk.optim.clip_by_global_norm(gradients[:2], 1)
    assert_matches(norm, exact := np.sqrt(2 * 6e4**2 + 5e4**2))
    assert_identical(clipped[0], np.float16([6e4 / exact] * 2))
    assert_matches(clipped[1], np.complex128(gradients[1]) / exact)
    assert pk.optim.clip_by_global_norm(gradients[2], 0.1)[0].item() == pytest.approx(0.1, 1e-14)
    clipped = pk.optim.clip_by_value(gradients, 0.1)
    assert [x.tolist() for x in clipped] == [[np.float16(0.1)] * 2, [np.complex64(0.1 + 0.1j)], 0.1]


def test_dropout_draws_a_new_mask_at_each_replay_and_its_gradient_uses_it():
    def total(x, p):
        dropped = pk.nn.dropout(x, p)
        return dropped.sum(), dropped

    x, function = sample(4096), pk.value_and_grad(total, has_aux=True)
    masks, replayed = [], pk.jit(function)
    pk.random.seed(0)
    for p in (0.25, 0.25, 0.9):
        (_, dropped), gradient = replayed(x, p)
        masks.append(mask := dropped.numpy() != 0)
        assert abs(mask.mean() - (1 - p)) < 4 * np.sqrt(p * (1 - p) / x.size)
        assert_matches(dropped, x * mask / (1 - p))
        assert_matches(gradient, mask / (1 - p))
    assert replayed.why_not_replayed() is None
    assert abs(np.corrcoef(masks[:2])[0, 1]) < 4 / np.sqrt(x.size)
    assert_identical(pk.nn.dropout(x, 0.25, rng=pk.random.default_rng(0)) != 0, masks[0])


def test_dropout_at_its_ends():
    x = pk.asarray(data := sample(4096))
    for unchanged in (pk.nn.dropout(x, 0), pk.nn.dropout(x, 0.5, training=False)):
        assert_identical(unchanged, data)
    assert_identical(pk.nn.dropout(x, 1), np.zeros_like(data))
    assert_identical(pk.grad(lambda x: pk.nn.dropout(x, 1.0).sum())(x), np.zeros_like(data))
    for dtype in (pk.float16, pk.float64, pk.complex64):
        for shape in ((), (2, 0), (3,)):
            dropped = pk.nn.dropout(pk.ones(shape, dtype))
            assert (dropped.dtype, dropped.shape) == (dtype, shape)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: pk.nn.dropout(x, 1.5), ValueError, "from 0 to 1, not 1.5"),
        (lambda x: pk.nn.dropout(x, np.nan, False), ValueError, "not nan"),
        (lambda x: pk.nn.dropout(x, rng=np.random.default_rng()), TypeError, "pk.random"),
        (lambda x: pk.optim.clip_by_global_norm(x, -1), ValueError, "at least 0, not -1"),
        (lambda x: pk.optim.clip_by_value(x, np.nan), ValueError, "at least 0, not nan"),
        (lambda x: pk.optim.AdamW(betas=(0.9, 1)), ValueError, "below 1"),
    ],
)
def test_bad_settings_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call(pk.ones(3))


@pytest.mark.parametrize("optimiser", [pk.optim.AdamW(0.1), pk.optim.SGD(0.1, 0.9)], ids=repr)
def test_a_checkpoint_continues_a_run_bit_for_bit(optimiser):
    def loss(parameters):
        return ((pk.nn.dropout(parameters["w"]) + parameters["b"]) ** 2).mean()

    def step(parameters, state):
        gradients, _ = pk.optim.clip_by_global_norm(pk.grad(loss)(parameters), 1.5)
        return optimiser.update(parameters, gradients, state)

    def begun():
        parameters = {"w": pk.asarray(sample((4, 3))), "b": pk.zeros(3)}
        return {"parameters": parameters, "state": optimiser.init(parameters), "done": 0}

    def continued(run, steps):
        parameters, state, traced = run["parameters"], run["state"], pk.jit(lambda *a: step(*a))
        for number in range(run["done"], steps):
            pk.random.seed(number)
            parameters, state = traced(parameters, state)
        return {"parameters": parameters, "state": state, "done": steps}

    def saved(run):
        pk.save_safetensors(file := io.BytesIO(), pk.tree.to_dict(run))
        return file.getvalue()

    halfway, whole = saved(continued(begun(), 3)), saved(continued(begun(), 6))
    restored = pk.tree.from_dict(begun(), pk.load(io.BytesIO(halfway)))
    assert saved(continued(restored, 6)) == whole != halfway

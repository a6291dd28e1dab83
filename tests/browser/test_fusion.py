import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    assert_identical,
    assert_matches,
    baseline_textures,
    counting,
    reference_lrn,
    sample,
    textures_in_use,
)

import pykernels as pk
from pykernels.schedule import evaluate

# Integer steps, so that every setting must agree with NumPy exactly.
STEPS = [
    lambda xp, a, b: a + b[:1, :1],
    lambda xp, a, b: a * 3 - b.reshape(-1)[0],
    lambda xp, a, b: xp.maximum(a, a[::-1]),
    lambda xp, a, b: xp.where(a > a[:, :1], a, -a),
    lambda xp, a, b: xp.clip(a, -(10**9), 10**9) ^ a[-1],
    lambda xp, a, b: a.T,
    lambda xp, a, b: a.reshape(a.shape[::-1]),
    lambda xp, a, b: xp.pad(a, ((1, 0), (2, 1)), "symmetric"),
    lambda xp, a, b: xp.pad(a, 1)[1:, 2:] + xp.pad(a, 1, "wrap")[:-1, :-2],
    lambda xp, a, b: a[:, ::2],
    lambda xp, a, b: a.astype(np.uint8).astype(np.int32) // 7,
]
FLOAT_STEPS = [
    lambda x: pk.nn.local_response_norm(x, 2, 1, 0.1, 0.75),
    lambda x: pk.pad(x, ((1, 1), (0, 3)), "reflect"),
    lambda x: pk.tanh(x * 0.5 + x[0]),
    lambda x: pk.log(pk.clip(x * x, 0.5, 3)),
    lambda x: pk.nn.elu(x).T,
]
SIDES = st.integers(2, 9)
SETTINGS = [{}, {"FUSION": False}, {"WEBGL_PACK": False}, {"WEBGL_MAX_TEXTURE_SIZE": 64}]


@pytest.mark.slow
@settings(max_examples=25)
@given(SIDES, SIDES, st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9)), max_size=7))
def test_random_integer_programs_agree_with_numpy_however_they_run(rows, columns, steps):
    def run(xp):
        values = [xp.asarray(sample((rows, columns), np.int32))]
        for step, other in steps:
            values.append(step(xp, values[-1], values[other % len(values)]))
        return values[-1]

    for flags in SETTINGS:
        with pk.flags.override(**flags):
            assert_identical(run(pk), run(np))


@settings(max_examples=15)
@given(SIDES, SIDES, st.lists(st.sampled_from(FLOAT_STEPS), min_size=2, max_size=5))
def test_fused_equals_unfused_and_packed_equals_unpacked(rows, columns, steps):
    def run(**flags):
        with pk.flags.override(**flags):
            x = pk.asarray(sample((rows, columns)))
            for step in steps:
                x = step(x)
        return x

    for flags in SETTINGS[1:]:
        assert_matches(run(**flags), run().numpy())


def gelu(xp, x):
    return 0.5 * x * (1 + xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


def test_a_fused_chain_is_one_draw_and_takes_no_intermediate_texture():
    data = sample((301, 307))
    x = pk.asarray(data)
    with counting() as change:
        pk.eval(y := gelu(pk, x))
    assert (change.draws, change.textures - change.idle_textures) == (1, 1)
    assert change.allocations <= 1
    with counting() as change:
        assert_matches(y, gelu(np, data))
    assert change.draws == 0
    with pk.flags.override(FUSION=False):
        assert len(pk.explain(gelu(pk, x)).draws) == 9


@pytest.mark.usefixtures("each_flag_setting")
def test_a_photograph_goes_through_the_founding_kernels():
    photo = np.load("photograph.npy")
    padded = pk.pad(pk.asarray(photo)[None] / 255, ((0, 0), (2, 2), (2, 2), (0, 0)), "reflect")
    normalized = pk.nn.local_response_norm(padded, 2, 1.0, 0.5, 0.75)
    result = pk.log(pk.clip((normalized - 0.25) ** 2, 0.01, 1))
    if pk.flags.FUSION and pk.flags.WEBGL_PACK:
        assert len(pk.explain(result).draws) <= 2

    expected = np.pad(photo[None] / 255, ((0, 0), (2, 2), (2, 2), (0, 0)), "reflect")
    expected = (reference_lrn(expected, 2, 1.0, 0.5, 0.75) - 0.25) ** 2
    assert_matches(result, np.log(np.clip(expected, 0.01, 1)))


def test_pad_fuses_into_lrn_and_elementwise_work_after_it():
    padded = pk.pad(sample((1, 5, 5, 8)), ((0, 0), (2, 2), (2, 2), (0, 0)), "reflect")
    (draw,) = pk.explain(pk.log(pk.clip(pk.nn.local_response_norm(padded, 2), 0.1, 1))).draws
    assert draw.operations == ("mirror_pad", "LRNPackedProgram", "clip", "log")


@pytest.mark.usefixtures("each_flag_setting")
def test_a_sum_of_more_inputs_than_samplers():
    parts = [sample(37, np.int32, seed) for seed in range(40)]
    assert_identical(sum(map(pk.asarray, parts)), sum(parts))


def test_an_array_larger_than_one_texture():
    data = np.arange(4 * 64 * 64 * 3 + 1, dtype=np.float32)
    with pk.flags.override(WEBGL_MAX_TEXTURE_SIZE=64):
        assert_identical((pk.asarray(data) + 1)[::-1], data[::-1] + 1)


def test_ten_thousand_unread_steps_neither_recurse_nor_grow():
    x = pk.asarray(np.arange(5, dtype=np.int32))
    with counting() as change:
        for _ in range(10_000):
            x = x + 1
    assert change.compilations <= 3
    assert change.allocations <= 3
    assert x.tolist() == list(range(10_000, 10_005))


def test_a_stencil_in_a_loop_takes_one_draw_for_each_step():
    def diffuse(xp):
        u = xp.asarray(sample((12, 14), np.int32))
        for _ in range(60):
            u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) >> 1
        return u

    with counting() as change:
        assert_identical(diffuse(pk), diffuse(np))
    assert change.draws <= 70
    assert change.compilations <= 8


def test_a_loop_that_reads_only_derived_values_does_not_recompute_its_past():
    x = pk.asarray([1, 2, 3])
    with counting() as change:
        for step in range(1, 50):
            x = x + 1
            assert (x * 2).tolist()[0] == 2 * (1 + step)
    assert change.compilations <= 3


@pytest.mark.slow
def test_pending_work_does_not_hoard_uploads():
    frame = np.ones(2**22, np.float32)
    total, before = pk.asarray(frame), pk.stats().texture_bytes
    for _ in range(40):
        total = total + frame
    assert pk.stats().texture_bytes - before < 24 * frame.nbytes
    assert float(total[-1]) == 41


def test_new_shapes_share_a_shader():
    with counting() as change:
        for n in range(1, 201):
            assert (pk.asarray(np.ones((n, 3), np.float32)) + 1).numpy().sum() == 6 * n
    assert change.compilations <= 1


@pytest.mark.parametrize(
    ("flag", "build"),
    [
        ("WEBGL_PACK", lambda x: x + x),
        ("WEBGL_PACK_ARRAY_OPERATIONS", lambda x: pk.pad(x, 1, "reflect")),
        ("WEBGL_PACK_BINARY_OPERATIONS", lambda x: x + x),
        ("WEBGL_PACK_CLIP", lambda x: pk.clip(x, 0, 1)),
        ("WEBGL_PACK_NORMALIZATION", pk.nn.local_response_norm),
        ("WEBGL_PACK_UNARY_OPERATIONS", pk.exp),
        ("WEBGL_USE_SHAPES_UNIFORMS", lambda x: pk.pad(x, 1, "reflect")),
        ("FUSION", lambda x: -pk.exp(x)),
        ("DEBUG", lambda x: pk.nn.local_response_norm(x, 1)),
    ],
)
def test_each_flag_changes_the_program_that_was_built_under_it(flag, build):
    x = pk.asarray(sample((3, 8)))
    usual = build(x)
    with pk.flags.override(**{flag: not getattr(pk.flags, flag)}):
        changed = build(x)
    assert str(pk.explain(changed)) != str(pk.explain(usual))
    assert_matches(changed, usual.numpy())


def test_fusing_lets_no_driver_simplify_by_algebra():
    def cancel(a, b):
        return (a + b) - a, a - a, a / a, a != a, a * b / b, (a + b) - b - a

    a, b = np.float32([1e8, np.nan, np.inf, 0, 3]), np.float32([1, 2, 3, 0, 1e9])
    with np.errstate(all="ignore"):
        for actual, expected in zip(
            cancel(pk.asarray(a), pk.asarray(b)), cancel(a, b), strict=True
        ):
            assert_matches(actual, expected)


def test_a_fused_comparison_keeps_its_meaning_for_nan():
    def results(xp, x):
        return ~(x < 1), ~(x >= 1), xp.where(x < 1, 1, x), xp.where(x > 0, x, 0), (x < 1) | (x >= 1)

    data = np.float32([np.nan, 0, 2])
    for actual, expected in zip(results(pk, pk.asarray(data)), results(np, data), strict=True):
        assert_matches(actual, expected)


PAD_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


@pytest.mark.parametrize("mode", PAD_MODES)
def test_a_stencil_over_a_pad_is_one_draw(mode):
    def laplacian(xp, u):
        p = xp.pad(u, 1, mode)
        return p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * p[1:-1, 1:-1]

    u = sample((9, 11), np.int32)
    result = laplacian(pk, pk.asarray(u))
    assert len(pk.explain(result).draws) == 1
    assert_identical(result, laplacian(np, u))


@settings(max_examples=40)
@given(st.data(), st.lists(st.integers(1, 9), min_size=1, max_size=3), st.sampled_from(PAD_MODES))
def test_any_window_of_a_pad(data, shape, mode):
    x = sample(tuple(shape), np.int32)
    widths = [data.draw(st.tuples(*[st.sampled_from([0, 0, 1, 4, 7])] * 2)) for _ in shape]
    starts = [data.draw(st.integers(0, sum(pair))) for pair in widths]
    window = tuple(slice(start, start + size) for start, size in zip(starts, shape, strict=True))
    options = {"constant_values": -7} if mode == "constant" else {}
    ours, theirs = (xp.pad(xp.asarray(x) + 1, widths, mode, **options) for xp in (pk, np))
    for key in (window, (*window[:-1], slice(None, shape[-1] * 2, 2)), ...):
        assert_identical(ours[key].copy(), theirs[key])


def test_new_offsets_and_scalars_reuse_a_plan(monkeypatch, fresh_plans):
    lowered, outline = [], evaluate.outline
    monkeypatch.setattr(evaluate, "outline", lambda *given: lowered.append(1) or outline(*given))
    data = sample((40, 7), np.int32)
    x = pk.asarray(data)
    for k in range(1, 40):
        ours, theirs = (
            xp.roll(a[k] * k + xp.arange(k, k + 7), k % 6 + 1) for xp, a in ((pk, x), (np, data))
        )
        assert_identical(ours, theirs)
        x[k - 1, 1:], data[k - 1, 1:] = k, k
    assert len(lowered) <= 8  # for rows that start a texel and rows that do not


@pytest.mark.slow
def test_what_is_held_is_not_computed_twice_and_what_is_not_takes_no_memory():
    x = pk.asarray(sample((30, 30)))
    for _ in range(40):  # so that the plans get their shortcuts
        kept = x @ x
        pk.eval(pk.sort(kept.T))
        with counting() as change:
            pk.eval(kept)
        assert change.draws == 0
        before = baseline_textures()
        pk.eval(result := pk.sort((x @ x).T))
        assert textures_in_use() == before + 1
        del result


def test_a_result_of_several_passes_that_is_held_is_stored():
    ordered = pk.sort(pk.asarray(sample((3, 70))))
    pk.eval(ordered[1] + 1)
    with counting() as change:
        pk.eval(ordered[2] + 1)
    assert change.draws == 1


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from(STEPS[:7]), st.integers(0, 3)), min_size=1, max_size=3))
def test_a_shortcut_is_taken_only_by_its_own_graph(steps):
    def run(xp, shape, dtype, twist, stop=None):
        values = [xp.asarray(sample(shape, dtype))]
        for step, other in steps:
            values.append(step(xp, values[-1], values[(other + twist) % len(values)]))
            if xp is pk and len(values) == stop:
                pk.eval(values[-1])
        return (values[-1] + values[twist % len(values)]).sum(twist % 2, dtype)

    usual = ((4, 4), np.int32, 0)
    others = [((4, 4), np.uint32, 0), ((4, 4), np.int32, 1), ((4, 4), np.int32, 2), (*usual, 2)]
    for case in [usual] * 18 + others + [((5, 5), np.int32, 0), usual]:
        if case[1] is np.int32 or all(step is not STEPS[4] for step, _ in steps):
            assert_identical(run(pk, *case), run(np, *case))

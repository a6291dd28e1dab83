import itertools
import math

import numpy as np
import pytest
from gradients.families.elementwise import erf, sigmoid
from support import assert_identical, counting

import pykernels as pk

COUNT = 2**17
lgamma = np.vectorize(math.lgamma, [float])


@pytest.fixture
def rng():
    return pk.random.default_rng(0)


def assert_frequencies(outcomes, chances):
    """Pearson's test at about 4.5 standard deviations, with rare outcomes pooled."""
    counts = np.bincount(np.ravel(outcomes), minlength=len(chances))
    expected = np.asarray(chances) * counts.sum()
    assert len(counts) == len(expected)
    assert not counts[expected == 0].any()
    is_rare = expected < 10
    counts, expected = (np.append(x[~is_rare], x[is_rare].sum()) for x in (counts, expected))
    statistic = ((counts - expected) ** 2 / np.maximum(expected, 5)).sum()
    variance = 2 / (9 * (len(counts) - 1))  # of Wilson and Hilferty's cube root
    assert np.cbrt(statistic / (len(counts) - 1)) < 1 - variance + 4.5 * math.sqrt(variance)


def assert_uniform(fractions, bins=100):
    assert_frequencies(np.minimum(fractions * bins, bins - 1).astype(int), np.full(bins, 1 / bins))


class Threefry(pk.Program):
    variable_names = ("A",)
    input_dtypes = {"A": np.uint32}
    output_shape, output_dtype = (4,), np.uint32
    packed_inputs = packed_output = True
    user_code = "void main() { setOutput(pk_threefry(getA(0, 0), getA(1, 0))); }"


@pytest.mark.parametrize(
    ("counter_and_key", "expected"),
    [
        ("00000000 " * 8, "9c6ca96a e17eae66 fc10ecd4 5256a7d8"),
        ("ffffffff " * 8, "2a881696 57012287 f6c7446e a16a6732"),
        (
            "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 082efa98 ec4e6c89",
            "59cd1dbb b8879579 86b5d00c ac8b6d84",
        ),
    ],
)
def test_threefry_gives_its_published_answers(counter_and_key, expected):
    given, wanted = (np.frombuffer(bytes.fromhex(x), ">u4") for x in (counter_and_key, expected))
    words = pk.run_program(Threefry(), [pk.asarray(given.reshape(2, 4))])
    assert_identical(words, wanted.astype(np.uint32))


def normal_cdf(x):
    return 0.5 + 0.5 * erf(x / math.sqrt(2))


def wald_cdf(ratio, root):
    return normal_cdf(root * (ratio - 1)) + math.e * normal_cdf(-root * (ratio + 1))


def by_density(x, density):
    edges = np.linspace(-np.pi, np.pi, 4001)
    areas = np.cumsum([0, *density((edges[1:] + edges[:-1]) / 2)])
    return np.interp(x, edges, areas / areas[-1])


CUMULATIVE = [
    ("random", (), lambda x: x),
    ("uniform", (-3, 5), lambda x: (x + 3) / 8),
    ("standard_normal", (), normal_cdf),
    ("normal", (2, 3), lambda x: normal_cdf((x - 2) / 3)),
    ("lognormal", (1, 0.5), lambda x: normal_cdf(2 * (np.log(x) - 1))),
    ("standard_exponential", (), lambda x: -np.expm1(-x)),
    ("exponential", (4,), lambda x: -np.expm1(-x / 4)),
    ("laplace", (0, 2), lambda x: 0.5 - 0.5 * np.sign(x) * np.expm1(-abs(x) / 2)),
    ("logistic", (1, 2), lambda x: sigmoid((x - 1) / 2)),
    ("gumbel", (1, 2), lambda x: np.exp(-np.exp((1 - x) / 2))),
    ("standard_cauchy", (), lambda x: 0.5 + np.arctan(x) / np.pi),
    ("gamma", (0.5, 1), lambda x: erf(np.sqrt(x))),
    ("gamma", (2, 3), lambda x: 1 - np.exp(-x / 3) * (1 + x / 3)),
    ("gamma", (1e5, 1), lambda x: normal_cdf((np.cbrt(x / 1e5) - 1 + 1 / 9e5) * math.sqrt(9e5))),
    ("chisquare", (2,), lambda x: -np.expm1(-x / 2)),
    ("beta", (0.1, 1), lambda x: x**0.1),
    ("standard_t", (2,), lambda x: 0.5 + x / (2 * np.sqrt(2 + x * x))),
    ("standard_gamma", (2,), lambda x: 1 - np.exp(-x) * (1 + x)),
    ("f", (2, 6), lambda x: 1 - (1 + x / 3) ** -3),
    ("noncentral_chisquare", (1, 4), lambda x: normal_cdf(x**0.5 - 2) - normal_cdf(-(x**0.5) - 2)),
    ("noncentral_f", (4, 2, 3), lambda x: (1 + 0.5 / x) ** -2 * np.exp(-1.5 / (1 + 2 * x))),
    ("pareto", (3,), lambda x: 1 - (1 + x) ** -3),
    ("power", (0.4,), lambda x: x**0.4),
    ("rayleigh", (2,), lambda x: -np.expm1(-x * x / 8)),
    ("weibull", (1.5,), lambda x: -np.expm1(-(x**1.5))),
    ("triangular", (0, 1, 4), lambda x: np.where(x < 1, x * x / 4, 1 - (4 - x) ** 2 / 12)),
    ("wald", (2, 1), lambda x: wald_cdf(x / 2, x**-0.5)),
    ("vonmises", (3, 2), lambda x: by_density(x, lambda t: np.exp(2 * np.cos(t - 3)))),
    ("vonmises", (0, 1e8), lambda x: normal_cdf(x * 1e4)),
]


@pytest.mark.parametrize(
    ("name", "parameters", "cdf"),
    [
        pytest.param(*row, id=row[0], marks=pytest.mark.slow if index > 3 else ())
        for index, row in enumerate(CUMULATIVE)
    ],
)
def test_continuous_distributions(rng, name, parameters, cdf):
    samples = getattr(rng, name)(*parameters, size=COUNT)
    assert samples.dtype == np.float32
    assert_uniform(cdf(samples.numpy().astype(float)))


@pytest.mark.slow
@pytest.mark.parametrize("row", [2, 11], ids=lambda row: CUMULATIVE[row][0])
def test_distributions_in_doubles(rng, row):
    name, parameters, cdf = CUMULATIVE[row]
    with pk.flags.override(DEFAULT_FLOAT=pk.float64):
        samples = getattr(rng, name)(*parameters, size=2**13).numpy()
    assert samples.dtype == np.float64
    assert_uniform(cdf(samples), 20)
    assert_frequencies((samples.view("u8") >> 8).astype("u1"), [2**-8] * 256)


def test_double_uniforms_have_53_random_bits(rng):
    bits = rng.random(2**14, np.float64).numpy() * 2.0**53
    assert not (bits % 1).any()
    for shift in (0, 24, 45):
        assert_frequencies((bits.astype("u8") >> shift).astype("u1"), [2**-8] * 256)


def test_samples_are_independent_across_lanes_calls_and_seeds(rng):
    first, second = (normal_cdf(rng.standard_normal(COUNT).numpy()) for _ in range(2))
    other = normal_cdf(pk.random.default_rng(1).standard_normal(COUNT).numpy())
    for partner in (second, other, *(np.roll(first, lag) for lag in (1, 2, 3, 4, 1024))):
        assert_uniform((np.floor(first * 10) + partner) / 10)


@pytest.mark.slow
def test_the_normal_tail(rng):
    beyond = pk.sum(abs(rng.standard_normal(2**22)) > 4).item()
    assert abs(beyond - 265.7) < 4.5 * math.sqrt(265.7)


def test_uniform_never_reaches_its_upper_bound(rng):
    assert set(rng.uniform(2**24, 2**24 + 4, 1000).tolist()) == {2**24, 2**24 + 2}


@pytest.mark.slow
@pytest.mark.parametrize("lam", [0.01, 3, 9.99, 10, 37.5, 1e4])
def test_poisson(rng, lam):
    k = np.arange(2 * lam + 50)
    assert_frequencies(rng.poisson(lam, COUNT), np.exp(k * np.log(lam) - lam - lgamma(k + 1)))


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p"), [(1, 0.3), (19, 0.5), (20, 0.5), (90, 0.85), (10**5, 0.37)])
def test_binomial(rng, n, p):
    k = np.arange(n + 1)
    ways = lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
    chances = np.exp(ways + k * np.log(p) + (n - k) * np.log1p(-p))
    assert_frequencies(rng.binomial(n, p, COUNT), chances)


def log_choose(n, k):
    is_possible = (k >= 0) & (k <= n)
    k = np.where(is_possible, k, 0)
    return np.where(is_possible, lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1), -np.inf)


def hypergeometric(good, bad, n):
    return lambda k: np.exp(
        log_choose(good, k) + log_choose(bad, n - k) - log_choose(good + bad, n)
    )


URNS = [(3, 40, 2), (30, 8, 31), (1, 1, 1), (4000, 16_000_000, 900_000)]
COUNTS = [
    ("negative_binomial", (3, 0.25), lambda k: (k + 1) * (k + 2) / 128 * 0.75**k),
    ("logseries", (0.95,), lambda k: (k > 0) * 0.95**k / np.maximum(k, 1) / -math.log(0.05)),
    ("zipf", (2,), lambda k: (k > 0) * 6 / (np.pi * np.maximum(k, 1)) ** 2),
    *(("hypergeometric", urn, hypergeometric(*urn)) for urn in URNS),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "parameters", "chance"), COUNTS, ids=[row[0] for row in COUNTS])
def test_other_counts(rng, name, parameters, chance):
    counts = getattr(rng, name)(*parameters, size=2**14).numpy()
    chances = chance(np.arange(400))
    assert counts.dtype == np.int64
    assert_frequencies(np.minimum(counts, 400), [*chances, max(1 - chances.sum(), 0)])


@pytest.mark.slow
def test_counts_that_share_a_total(rng):
    rolled = rng.multinomial(9, [0.2, 0, 0.8], 2**13).numpy()
    taken = rng.multivariate_hypergeometric([5, 12, 3], 9, 2**13).numpy()
    assert {*rolled.sum(1), *taken.sum(1)} == {9} and not rolled[:, 1].any()
    k = np.arange(10)
    assert_frequencies(rolled[:, 0], np.exp(log_choose(9, k)) * 0.2**k * 0.8 ** (9 - k))
    assert_frequencies(taken[:, 1], hypergeometric(12, 8, 9)(k))


def test_a_random_state_restarts_and_a_generator_spawns():
    state, out = pk.random.RandomState(5), pk.zeros(6)
    saved, expected = state.get_state(), pk.random.default_rng(5).random(6).numpy()
    assert_identical(state.rand(6), expected)
    state.set_state(saved)
    assert_identical(state.random(out=out), expected)
    assert (
        len({child.random(6).tobytes() for child in [*state.spawn(2), *state.spawn(1), state]}) == 4
    )
    with pytest.raises(ValueError, match="own get_state"):
        state.set_state(np.random.get_state())
    with pytest.raises(ValueError, match="from nsample"):
        state.hypergeometric(2, 3, 6)
    with pytest.raises(pk.TracedValueError, match="cannot spawn"):
        pk.jit(lambda x: x + state.spawn(1)[0].random())(out)


@pytest.mark.slow
def test_counts_at_their_limits(rng):
    assert rng.poisson([0.0] * 5).tolist() == [0] * 5
    assert rng.binomial([0, 7, 7], [0.5, 0, 1]).tolist() == [0, 0, 7]
    assert rng.geometric([1.0] * 5).tolist() == [1] * 5
    huge = rng.poisson(2e9, COUNT).numpy()
    assert_uniform(normal_cdf((huge - 2e9) / math.sqrt(2e9)))
    assert_frequencies(huge % 8, [1 / 8] * 8)
    assert_frequencies(rng.geometric(0.2, COUNT) - 1, 0.2 * 0.8 ** np.arange(100))


@pytest.mark.slow
def test_vector_distributions(rng):
    cov = np.array([[2, -1, 0], [-1, 3, 0], [0, 0, 0]])
    points = rng.multivariate_normal([1, 2, 3], cov, COUNT).numpy().astype(float)
    np.testing.assert_allclose(points.mean(0), [1, 2, 3], atol=0.02)
    np.testing.assert_allclose(np.cov(points.T), cov, atol=0.05)
    shares = rng.dirichlet([0.5, 1, 0.5], COUNT).numpy()
    np.testing.assert_allclose(shares.sum(1), 1, 1e-6)
    assert_uniform(shares[:, 1])


@pytest.mark.slow
def test_integers(rng):
    assert_frequencies(rng.integers(-3, 4, COUNT) + 3, [1 / 7] * 7)
    assert_frequencies(rng.integers(255, size=COUNT, dtype="uint8", endpoint=True), [2**-8] * 256)
    assert_frequencies(rng.integers(2, size=COUNT, dtype=bool), [0.5] * 2)
    assert_uniform(rng.integers(-(2**31), 2**31, COUNT).numpy() / 2**32 + 0.5)
    # One word scaled to this range would give multiples of 3 twice as often as the others.
    assert_frequencies(rng.integers(3 * 2**30, size=COUNT, dtype="uint32") % 3, [1 / 3] * 3)
    for high in (np.array([1, 12]), pk.asarray([1, 12])):
        values = rng.integers([0, 10], high, (50, 2)).numpy()
        assert (set(values[:, 0]), set(values[:, 1])) == ({0}, {10, 11})


@pytest.mark.slow
def test_integers_of_every_width(rng):
    for dtype in ("i1", "i2", "u2", "i8", "u8"):
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max + 1, 2**13, dtype).numpy()
        assert values.dtype == dtype
        assert_frequencies(values.view("u1"), [2**-8] * 256)
    thirds = rng.integers(3 * 2**62, size=2**13, dtype="u8").numpy()
    assert_frequencies((thirds % 3).astype(int), [1 / 3] * 3)
    assert_frequencies((thirds >> 62).astype(int), [1 / 3] * 3)
    assert set(rng.integers(2**62, 2**62 + 2, 50).tolist()) == {2**62, 2**62 + 1}
    assert_uniform(-np.expm1(-1e-12 * rng.geometric(1e-12, 2**13).numpy()), 20)


@pytest.mark.slow
def test_a_seed_gives_the_same_integers_in_any_width():
    def drawn(high, dtype):
        return pk.random.default_rng(3).integers(-5, high, (50, 2), dtype).numpy()[:, 0].tolist()

    expected = drawn(1000, "i4")
    assert drawn(1000, "i8") == drawn([1000, 2**40], "i8") == expected
    assert drawn(pk.asarray([1000, 2**40]), "i8") == expected


def test_integers_are_int64_and_small_ones_need_no_wide_shader(rng):
    pk.eval(rng.integers(9, size=8, dtype="i4"))
    with counting() as change:
        assert rng.integers(9, size=8).numpy().dtype == np.int64
    assert change.compilations == 0
    assert rng.permutation(3).dtype == rng.choice(3).dtype == rng.poisson().dtype == np.int64


@pytest.mark.parametrize("count", [0, 1, 2, 63, 64, 65, 1000, 2**16 + 1])
def test_a_permutation_has_each_index_once(rng, count):
    assert sorted(rng.permutation(count).tolist()) == list(range(count))


def test_every_order_is_equally_likely(rng):
    rows = rng.permuted(pk.broadcast_to(pk.arange(5), (2**14, 5)), axis=1).tolist()
    ranks = {order: rank for rank, order in enumerate(itertools.permutations(range(5)))}
    assert_frequencies([ranks[tuple(row)] for row in rows], [1 / 120] * 120)
    order = rng.permutation(COUNT).numpy()
    for partner in (np.arange(COUNT), np.roll(order, 1), np.roll(order, 512)):
        assert_uniform((order * 10 // COUNT + partner / COUNT) / 10)
        assert_frequencies((order ^ partner) % 256, [2**-8] * 256)


def test_shuffle_moves_whole_slices_in_place(rng):
    data = np.arange(60).reshape(3, 20)
    x = pk.asarray(data)
    rng.shuffle(x[:2], axis=1)
    order = x[0].numpy()
    assert sorted(order) == list(range(20)) != list(order)
    assert_identical(x, np.vstack([data[:2, order], data[2]]))


@pytest.mark.slow
def test_choice(rng):
    p = [0, 0.5, 0.001, 0, 0.499, 0]
    assert_frequencies(rng.choice(6, COUNT, p=p), p)
    assert_frequencies(rng.choice([2, 0, 0], COUNT), [2 / 3, 0, 1 / 3])
    assert rng.choice(np.zeros((2, 5, 3)), (4, 6), axis=1).shape == (2, 4, 6, 3)
    assert (rng.choice(5).shape, rng.choice(0, 0).shape) == ((), (0,))
    assert len(set(rng.choice(10**9, 5000, replace=False).tolist())) == 5000
    assert set(rng.choice(6, 3, replace=False, p=p).tolist()) == {1, 2, 4}
    weights = np.tile([0.0, 1, 3], 20000) / 80000
    assert_frequencies(rng.choice(60000, 500, replace=False, p=weights) % 3, [0, 0.25, 0.75])


def test_multinomial_kernel():
    chances = np.array([[0.1, 0, 0.9], [0.5, 0.25, 0.25]])
    inputs, attrs = (
        {"logits": pk.log(np.float32(chances)) + 200},
        {"numSamples": COUNT, "seed": -0.5},
    )
    drawn = pk.run_kernel("Multinomial", inputs, attrs).numpy()
    for row, expected in zip(drawn, chances, strict=True):
        assert_frequencies(row, expected)
    assert_identical(pk.run_kernel("Multinomial", inputs, attrs), drawn)


def test_a_seed_fixes_the_numbers_however_they_are_computed(each_flag_setting):
    pk.random.seed([1, 2**70])
    turned = pk.random.rand(5, 3).T.numpy()
    with pk.flags.override(WEBGL_PACK=True, FUSION=True):
        assert_identical(pk.random.default_rng([1, 2**70]).random((5, 3)), turned.T)


def test_generators_without_a_seed_differ():
    first, second = (pk.random.default_rng().random(4).tolist() for _ in range(2))
    assert first != second


def test_samples_fuse_and_share_shaders(rng):
    with counting() as change:
        for size in range(5, 45):
            pk.eval(rng.normal(size, 2, size) * rng.random(size))
    assert change.draws == 40
    assert change.compilations <= 1


def test_jit_draws_what_plain_calls_would():
    def step(x, rng):
        fixed = pk.random.default_rng(5).random(6)
        return x + rng.normal(size=6), pk.random.permutation(6), pk.random.rand(), fixed

    def three_calls(function):
        pk.random.seed(1)
        rng = pk.random.default_rng(2)
        return [[y.tolist() for y in function(pk.arange(6.0), rng)] for _ in range(3)]

    jitted = pk.jit(step)
    first, second, _ = calls = three_calls(step)
    assert three_calls(jitted) == three_calls(jitted) == calls
    assert [a == b for a, b in zip(first, second, strict=True)] == [False, False, False, True]


def test_jit_is_not_traced_again_for_a_captured_generator(rng):
    traces = []
    noise = pk.jit(lambda: (traces.append(1), rng.random(), pk.random.default_rng().random())[1:])
    assert len({value.item() for _ in range(4) for value in noise()}) == 8
    assert len(traces) == 1


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda rng: pk.random.seed(-1), ValueError, "negative"),
        (lambda rng: pk.random.default_rng(0.5), TypeError, "seed"),
        (lambda rng: rng.random(-2), ValueError, "negative"),
        (lambda rng: rng.random(2, np.float16), TypeError, "float32 or float64"),
        (lambda rng: rng.random(2**31), pk.OutOfMemoryError, "limit"),
        (lambda rng: rng.normal(0, [1, -2]), ValueError, "at least 0, not -2"),
        (lambda rng: rng.normal([[0], [1]], size=3), ValueError, "size"),
        (lambda rng: rng.integers(3, 3), ValueError, "no integer"),
        (lambda rng: rng.integers(2**31 + 1, dtype="int32"), ValueError, "int32"),
        (lambda rng: rng.integers(2**63 + 1), ValueError, "int64"),
        (lambda rng: rng.poisson(np.nan), ValueError, "lam"),
        (lambda rng: rng.binomial(2.5, 0.5), ValueError, "whole"),
        (lambda rng: rng.choice([]), ValueError, "1 of 0"),
        (lambda rng: rng.choice(3, 4, replace=False), ValueError, "4 of 3"),
        (lambda rng: rng.choice(2, 2, replace=False, p=[1, 0]), ValueError, "2 of 1"),
        (lambda rng: rng.choice(2, p=[0.5, 0.6]), ValueError, "sum to 1"),
        (lambda rng: rng.permutation(2.5), ValueError, "count"),
        (lambda rng: rng.shuffle([1, 2]), TypeError, "list"),
        (lambda rng: rng.multivariate_normal([0, 0], [[1, 2], [2, 1]]), ValueError, "definite"),
    ],
)
def test_bad_input(rng, call, error, words):
    with pytest.raises(error, match=words):
        call(rng)

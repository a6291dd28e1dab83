"""pk.jit gives a plain call's results whatever state the function reads, and replays if it can."""

import abc
import collections
import contextvars
import dataclasses
import enum
import functools
import itertools
import math
import operator
import os
import random
import runpy
import sys
import time
import types
from pathlib import Path

import numpy as np
import pytest

import pykernels as pk
from pykernels.compat import registry
from pykernels.ops.facts import is_tracing

# Each route defines `get()`, which gives the setting, and `put(value)`.
ROUTES = {
    "global": "k = 1\ndef get(): return k\ndef put(v): globals()['k'] = v",
    "cell": """
def make(k):
    def put(v):
        nonlocal k
        k = v
    return lambda: k, put
get, put = make(1)""",
    "property": """
class C:
    _k = 1
    k = property(lambda self: self._k)
c = C()
def get(): return c.k
def put(v): c._k = v""",
    "helper": """
c = types.SimpleNamespace(k=1)
def helper(settings): return settings.k
def get(): return helper(c)
def put(v): c.k = v""",
    "nested layers": """
class Layer:
    def __init__(self, inner=None): self.inner, self.k = inner, 1
    def __call__(self): return self.inner[0]() if self.inner else self.k
get = first = Layer()
for _ in range(12): get = Layer([get])
def put(v): first.k = v""",
    "slots": """
@dataclasses.dataclass(slots=True)
class C:
    k: float = 1
c = C()
def get(): return c.k
def put(v): c.k = v""",
    "__getitem__": """
class C:
    def __getitem__(self, key): return self.table[key]
c = C()
c.table = {'k': 1}
def get(): return c['k']
def put(v): c.table['k'] = v""",
    "static method": """
k = 1
class C:
    @staticmethod
    def read(): return k
def get(): return C.read()
def put(v): globals()['k'] = v""",
    "base class": """
class B(abc.ABC):
    k = 1
    def read(self): return self.k
class C(B):
    def read(self): return super().read()
def get(): return C().read()
def put(v): B.k = v""",
    "shadowed": """
class C:
    k = 1
c = C()
def get(): return c.k
def put(v): c.k = v""",
    "replaced method": """
class C:
    def __neg__(self): return 1
c = C()
def get(): return -c
def put(v): C.__neg__ = lambda self: v""",
    "computed name": """
c = types.SimpleNamespace()
def get(): return getattr(c, 'k' + str(2), 1)
def put(v): c.k2 = v""",
    "__getattr__": """
class C:
    def __getattr__(self, name): return self.__dict__['_' + name]
c = C()
c._k = 1
def get(): return c.k
def put(v): c._k = v""",
    "attrgetter": """
c = types.SimpleNamespace(k=1)
def get(): return operator.attrgetter('k')(c)
def put(v): c.k = v""",
    "format": """
c = types.SimpleNamespace(k=1)
def get(): return float('{0.k}'.format(c))
def put(v): c.k = v""",
    "equality": """
c, others = types.SimpleNamespace(k=1), [types.SimpleNamespace(k=k) for k in range(9)]
def get(): return [other == c for other in others].index(True)
def put(v): c.k = v""",
    "text": """
c = types.SimpleNamespace(k=1)
def get(): return int(f'{c}'[-2])
def put(v): c.k = v""",
    "match": """
class C:
    k = 1
c = C()
def get():
    match c:
        case C(k=k): return k
def put(v): c.k = v""",
    "default": "def get(k=1): return k\ndef put(v): get.__defaults__ = (v,)",
    "function attribute": "def get(): return get.k\nget.k = 1\ndef put(v): get.k = v",
    "partial": "c = [1]\nget = functools.partial(operator.getitem, c, 0)\ndef put(v): c[0] = v",
    "bound builtin": "c = {0: 1}\nf = c.get\ndef get(): return f(0)\ndef put(v): c[0] = v",
    "deque": "c = collections.deque([1], 2)\ndef get(): return c[-1]\nput = c.append",
    "chain map": """
c = collections.ChainMap({}, {'k': 1})
def get(): return c.get('k')
def put(v): c['k'] = v""",
    "module": """
c = types.ModuleType('settings')
c.k = 1
def get(): return c.k
def put(v): c.k = v""",
    "enum": """
E = enum.Enum('E', {f'v{n}': n for n in range(1, 9)})
c = [E(1)]
def get(): return c[0].value
def put(v): c[0] = E(v)""",
    "generator": """
c = types.SimpleNamespace(k=1)
def each(): yield c.k
def get(): return sum(k for k in each())
def put(v): c.k = v""",
    "NumPy": "c = np.ones(2)\ndef get(): return float(np.mean(c))\nput = c.fill",
    "array": "c = pk.ones(1)\ndef get(): return c\nput = c.fill",
    "array that is read": "c = pk.ones(1)\ndef get(): return c.item()\nput = c.fill",
    "gradient": """
c = types.SimpleNamespace(k=1)
slope = pk.grad(lambda x: x * c.k)
def get(): return slope(1.0)
def put(v): c.k = v""",
    "inner jit": "c = [1]\nget = pk.jit(lambda: c[0])\ndef put(v): c[0] = v",
}
UNWATCHABLE_ROUTES = {
    "context variable": "c = contextvars.ContextVar('c', default=1)\nget, put = c.get, c.set",
    "eval": "k = 1\ndef get(): return eval('k')\ndef put(v): globals()['k'] = v",
    "iterator": "c = itertools.count()\ndef get(): return next(c)\ndef put(v): pass",
    "NumPy generator": """
c = np.random.default_rng(0)
def get(): return int(c.integers(8))
def put(v): pass""",
    "Python generator": "c = random.Random(0)\ndef get(): return c.randrange(8)\ndef put(v): pass",
    "its own count": """
c = types.SimpleNamespace(k=1)
def get():
    c.k += 1
    return c.k
def put(v): c.k = v""",
    "its own list": """
c = []
def get():
    c.append(0)
    return len(c)
def put(v): c.clear()""",
}
MODULES = (abc, collections, contextvars, dataclasses, enum, functools, itertools, operator, random)


def make_route(source):
    names = {module.__name__: module for module in (*MODULES, types)}
    names |= {"np": np, "pk": pk, "__name__": __name__}
    exec(source, names)
    return names["get"], names["put"]


def replays(function, *args):
    """Whether it settles into replaying."""
    for _ in range(3):
        function(*args)
    return function.why_not_replayed() is None


@pytest.mark.parametrize("route", ROUTES)
def test_a_setting_is_seen_to_change_and_is_replayed_until_then(route):
    get, put = make_route(ROUTES[route])
    f, x = pk.jit(lambda x: x * get()), pk.asarray([1.0])
    for value in (2, 3):
        before = f(x)
        assert replays(f, x), f.why_not_replayed()
        put(value)
        assert (before.item(), f(x).item()) == (value - 1, value)


def random_program(seed):
    """A function, a way to change its state, and nothing shared with another of the same seed."""
    choose = random.Random(seed)
    sources = choose.sample([*ROUTES.values()] * 2 + [*UNWATCHABLE_ROUTES.values()], 3)
    gets, puts = zip(*map(make_route, sources), strict=True)
    disguises = [
        lambda get: lambda: get(),
        lambda get: functools.partial(lambda table: table["get"](), {"get": get}),
        lambda get: type("Layer", (), {"__call__": lambda self: get()})(),
        lambda get: lambda holder=types.SimpleNamespace(get=get): holder.get(),  # noqa: B008
        lambda get: lambda: next(map(operator.call, [get])),
    ]
    for _ in range(choose.randrange(4)):
        gets = [choose.choice(disguises)(get) for get in gets]
    use = choose.choice([abs, math.floor, math.sqrt, lambda k: k > 2, lambda k: k * k - 1])

    def function(x, k):
        return x * gets[0]() + use(k) + (gets[1]() if k < 3 else -gets[2]())

    return function, puts


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 60), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_random_programs_give_the_same_results_with_and_without_jit(seeds):
    x, replayed = pk.asarray([1.0, 2.0]), 0
    for seed in seeds:
        (plain, plain_puts), (traced, traced_puts) = random_program(seed), random_program(seed)
        jitted, choose, k = pk.jit(traced), random.Random(seed), 1.0
        expected, actual = [], []
        for _ in range(12):
            if choose.random() < 0.3:
                which, value = choose.randrange(3), choose.randrange(1, 9)
                plain_puts[which](value)
                traced_puts[which](value)
            if choose.random() < 0.2:
                k = choose.choice([0.25, 1.0, 2.25, 4.0])
            pk.eval(result := plain(x, k))
            expected.append(result)
            actual.append(jitted(x, k))
            replayed += jitted.why_not_replayed() is None
        assert pk.stack(actual).tolist() == pk.stack(expected).tolist(), seed
    assert replayed > 3 * len(seeds)


@pytest.mark.parametrize("route", UNWATCHABLE_ROUTES)
def test_what_cannot_be_watched_runs_each_time(route):
    (get, put), (plain, plain_put) = (make_route(UNWATCHABLE_ROUTES[route]) for _ in range(2))
    f, x = pk.jit(lambda x: x * get()), pk.asarray([1.0])
    for value in (1, 1, 1, 2, 2):
        assert f(x).item() == plain()
        assert f.why_not_replayed()
        put(value)
        plain_put(value)


def test_it_says_why_it_was_not_replayed():
    generator, x = np.random.default_rng(0), pk.zeros(1)
    for function, words in [
        (lambda x: x + generator.random(), "generator, a Generator"),
        (lambda x: x + np.random.rand(), "numpy.random.rand"),
        (lambda x: x + time.perf_counter(), "time.perf_counter"),
        (lambda x: x + len(os.urandom(1)), "urandom"),
        (lambda x: x + pk.stats().draws, "stats"),
    ]:
        f = pk.jit(function)
        assert not replays(f, x)
        assert words in f.why_not_replayed()
    gain = 1
    f = pk.jit(lambda x: x * gain)
    f(x)
    assert "signature" in f.why_not_replayed()
    gain = 2
    f(x)
    assert f.why_not_replayed() == "gain has changed"


def test_state_that_it_did_not_read_does_not_stop_a_replay():
    model = types.SimpleNamespace(gain=2.0, frame=0, noise=np.random.default_rng(0), trains=False)

    @pk.jit
    def f(x):
        x = x + model.noise.random() if model.trains else x
        return x * model.gain * np.pi + pk.random.normal(0, 1, 1)

    for model.frame in range(3):
        model.gain = float("2")
        f(pk.ones(1))
    assert f.why_not_replayed() is None


@pytest.mark.slow
def test_a_setting_that_keeps_changing_is_seldom_traced_and_replays_once_it_rests():
    traces, gain, x = [], 0, pk.ones(1)

    @pk.jit
    def f(x):
        traces.append(is_tracing())
        return x * gain

    results = []
    for gain in range(40):  # noqa: B007
        results.append(f(x))
    assert pk.concatenate(results).tolist() == list(range(40))
    assert sum(traces) <= 6
    for _ in range(70):
        f(x)
    assert f.why_not_replayed() is None


def test_a_function_that_keeps_arrays_in_its_state():
    cell = types.SimpleNamespace(total=pk.zeros(1))

    @pk.jit
    def accumulate(x):
        cell.total = cell.total + x
        return types.SimpleNamespace(twice=2 * cell.total)

    assert [accumulate(pk.ones(1)).twice.item() for _ in range(5)] == [2, 4, 6, 8, 10]
    assert cell.total.item() == 5


def test_an_object_argument_is_watched_and_an_equal_one_is_not_taken_for_it():
    class Layer(str):
        __slots__ = ("gain",)

    first, second, x = Layer(), Layer(), pk.ones(1)
    first.gain, second.gain = 2, 3
    f = pk.jit(lambda layer, x: x * layer.gain)
    assert replays(f, first, x)
    first.gain = 4
    assert [f(layer, x).item() for layer in (first, second)] == [4, 3]


def test_kernels_replay_and_see_what_they_capture():
    settings, x = types.SimpleNamespace(shift=1, table=np.float32([1])), pk.ones(2)

    @pk.kernel
    def scale(a, gain: float):
        return a[pk.index()] * gain + settings.shift * settings.table[0]

    class Double(pk.Program):
        variable_names = ("A",)
        output_shape = (2,)
        user_code = "void main() { setOutput(2.0 * getAAtOutCoords()); }"

    add, total = (
        pk.elementwise_kernel(lambda a, b: a + b),
        pk.reduction_kernel(lambda a, b: a + b, 0),
    )
    double = Double()
    f = pk.jit(lambda x, k: total(add(scale(pk.run_program(double, [x]), k), k)))
    assert [f(x, k).item() for k in (1.0, 2.0)] == [8, 14]
    assert f.why_not_replayed() is None
    settings.table[0] = 2
    assert f(x, 2.0).item() == 16
    double.user_code = double.user_code.replace("2.0", "3.0")
    assert f(x, 2.0).item() == 20


def test_a_registered_kernel_is_watched(monkeypatch):
    monkeypatch.setattr(registry, "_kernels", dict(registry._kernels))
    gain, x = 2, pk.ones(1)
    pk.register_kernel("Scale", "webgl", lambda inputs, backend, attrs: inputs["x"] * gain)
    f = pk.jit(lambda x: pk.run_kernel("Neg", {"x": pk.run_kernel("Scale", {"x": x})}))
    assert replays(f, x), f.why_not_replayed()
    gain = 3
    assert f(x).item() == -3
    pk.register_kernel("Scale", "webgl", lambda inputs, backend, attrs: inputs["x"], replace=True)
    assert f(x).item() == -1


def test_tracing_leaves_no_monitoring_behind_and_does_without_it():
    x, gain = pk.ones(1), 1
    f = pk.jit(lambda x: x * gain)
    with pytest.raises(ZeroDivisionError):
        pk.jit(lambda: 1 // 0)()
    for tool in (3, 4):
        sys.monitoring.use_tool_id(tool, "another")
    try:
        assert not replays(f, x)
        gain = 2
        assert f(x).item() == 2
    finally:
        for tool in (3, 4):
            sys.monitoring.free_tool_id(tool)


def test_floats_keep_their_digits_with_no_new_trace():
    f = pk.jit(lambda x, now, start: (x * (now - start), -now / 2, isinstance(now, float)))
    for elapsed in (30, 0.5):
        y, half, is_float = f(pk.ones(1), 1.7e9 + elapsed, 1.7e9)
        assert (y.item(), half, type(half), is_float) == (
            elapsed,
            -(1.7e9 + elapsed) / 2,
            float,
            True,
        )
    assert f.why_not_replayed() is None


def assigned(x, k):
    y = x.copy()
    y[0] = k
    y *= k
    return y


def caught(x, k):
    try:
        return x * (1 / k)
    except ZeroDivisionError:
        return -x


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        lambda x, k: (k * x + k) / k - x**k + (k < x),
        lambda x, k: pk.where(x > k, k, pk.clip(x, -k, k)) + pk.maximum(k, x) + pk.sin(k),
        lambda x, k: pk.full(2, k) + pk.asarray([k, 2 * k]) + pk.full_like(x, k) + pk.asarray(k),
        lambda x, k: x * np.exp(-k) * (np.float32(2) * k) * max(k, 0.1) * abs(k) * k**2,
        lambda x, k: pk.random.default_rng(0).normal(k, k, 2),
        lambda x, k: pk.random.default_rng(0).uniform(-k, k, 2),
        lambda x, k: pk.nn.leaky_relu(-x, k) + pk.pad(x, 1, constant_values=k)[:2],
        lambda x, k: pk.grad(lambda k: (x * k * k).sum())(k) + x.astype(pk.int32) * k,
        lambda x, k: pk.optim.Adam().update(x, x, pk.optim.Adam().init(x), k)[0],
        lambda x, k: pk.linspace(-k, k, 2) * (pk.arange(2) < k),
        lambda x, k: pk.image.gaussian_blur(pk.outer(x, x), k, radius=1),
        assigned,
    ],
)
def test_a_float_that_meets_arrays_needs_no_new_trace(function):
    f, x = pk.jit(function), pk.asarray([1.0, 2.0])
    for k in (0.75, 1.5):
        np.testing.assert_allclose(f(x, k).numpy(), function(x, k).numpy(), rtol=1e-6)
    assert f.why_not_replayed() is None


@pytest.mark.parametrize(
    "function",
    [
        lambda x, k: x * math.sin(k),
        lambda x, k: x * math.copysign(1, k),
        lambda x, k: x if k > 1 else -x,
        lambda x, k: x * len(f"{k:.3g}" + str(k)),
        lambda x, k: x * (int(k) + round(k) + k.is_integer() + divmod(k, 2)[1]),
        lambda x, k: x * {0.5: 2}.get(k, 3),
        lambda x, k: x * (type(k) is float) * k,
        lambda x, k: x * (np.float32([1]) * k).itemsize * np.clip(k, 0, 1),
        lambda x, k: x * abs((-k) ** 0.5),
        lambda x, k: x * (pk.asarray([2]) < k + 1e-12),
        lambda x, k: x * (sum([1e16, k + 1, -1e16]) + sum(k * n for n in (1e16, 1, -1e16))),
        lambda x, k: x * math.sumprod([1e16, k + 1, -1e16], [1.0, 1.0, 1.0]),
        lambda x, k: x * float.__add__(k, 1),
        lambda x, k: x * pk.full(1, k, dtype=pk.int32),
        caught,
    ],
)
def test_a_float_that_goes_elsewhere_gives_the_plain_result(function):
    f, x = pk.jit(function), pk.ones(1)
    for k in (0.0, 0.0, -0.0, -0.0, 0.5, 0.5, 2.0):
        assert f(x, k).item() == function(x, k).item()
    assert replays(f, x, 2.0), f.why_not_replayed()


def test_a_write_through_a_returned_view_reaches_the_argument():
    tail, x = pk.jit(lambda x: x[1:]), pk.zeros(3)
    for value in (7, 8):
        tail(x)[0] = value
        assert x.tolist() == [0, value, 0]


def after_writes(function, choose):
    whole = pk.asarray(np.arange(24).reshape(4, 6))
    results = function(choose(whole))
    for k, result in enumerate(results):
        result[:1] = -1 - k
    return [each.tolist() for each in (whole, *results)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        lambda x: [x[1:]],
        lambda x: [x, x.T[::-1]],
        lambda x: [y := x + 1, y[1], y],
        lambda x: [(y := x + 1)[:2], y[1:]],
        lambda x: [x.copy(), x[:0]],
    ],
)
def test_results_alias_as_they_do_without_jit(function):
    f = pk.jit(function)
    for choose in (lambda x: x, lambda x: x[1:], lambda x: x[:3, ::-2], lambda x: x.T[1:4, 1:]):
        assert after_writes(f, choose) == after_writes(function, choose)
    assert f.why_not_replayed() is None


def written_flat(x):
    x.ravel()[0] = 100
    return []


def written_beside_flat(x):
    flat = x.T.reshape(-1)
    x += 1
    return [flat + 0]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: [flat := x.reshape(-1), flat[::-1]],
        lambda x: [x.T.reshape(-1)[:2]],
        lambda x: [pk.ascontiguousarray(x)[1:]],
        written_flat,
        written_beside_flat,
    ],
)
def test_a_reshape_is_a_view_or_a_copy_as_without_jit(function):
    f = pk.jit(function)
    for choose in (
        lambda x: x[:3, ::2],
        lambda x: x.T[:3, :3],
        lambda x: x.ravel()[3:12].reshape(3, 3),
    ):
        for _ in range(2):
            assert after_writes(f, choose) == after_writes(function, choose)
    assert f.why_not_replayed() is None
    assert after_writes(f, lambda x: x[:3, :3]) == after_writes(function, lambda x: x[:3, :3])
    assert "contiguous" in f.why_not_replayed()


def test_reading_a_reshape_of_any_view_replays():
    assert replays(pk.jit(lambda x: x.reshape(-1) + 1), pk.ones((2, 3)).T)


def test_a_returned_view_of_another_dtype_reaches_a_slice():
    f, x = pk.jit(lambda x: x.view(pk.int32)[1:]), pk.zeros(3, pk.uint32)
    f(x[1:])[0] = -1
    assert x.tolist() == [0, 0, 2**32 - 1]


TABLE = {"w": None}


@pytest.mark.parametrize(
    "test",
    [
        lambda a, b: a["w"] is b["w"],
        lambda a, b: a is b,
        lambda a, b: b is not TABLE,
        lambda a, b: (a if a else TABLE) is (b if b else None),
        lambda a, b: id(a["w"]) == id(b["w"]),
        lambda a, b: len(set(map(id, (a, b)))),
        lambda a, b: operator.is_(a["w"], b["w"]),
    ],
)
def test_arguments_keep_their_identity(test, monkeypatch):
    monkeypatch.setitem(TABLE, "w", x := pk.ones(1))
    f, other = pk.jit(test), {"w": pk.ones(1)}
    for pair in [(other, TABLE), (TABLE, TABLE), (TABLE, {"w": x}), (TABLE, other)]:
        assert f(*pair) == test(*pair)
    assert "`is`" in f.why_not_replayed()


def test_the_identity_of_other_things_replays():
    @dataclasses.dataclass
    class Options:
        mode: object

    mode, model = enum.Enum("Mode", "a b"), types.SimpleNamespace(first=pk.ones(1))
    model.last, usual = model.first, Options(mode.a)

    @pk.jit
    def f(x, options):
        tests = [options.mode is mode.a, model.first is model.last, type(x) is type(model.first)]
        return x * all([*tests, x.dtype is model.first.dtype, x is not None, options == usual])

    assert replays(f, pk.ones(1), usual), f.why_not_replayed()
    assert f(pk.ones(1), usual).item() == 1


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda x, k: x is x, "`is`"),
        (lambda x, k: sum([k, k, k]), "math.fsum"),
        (lambda x, k: x.ravel(), "pass a copy"),
    ],
)
def test_what_needs_a_second_run_raises_where_there_can_be_none(use, words):
    generator = np.random.default_rng(0)
    with pytest.raises(pk.TracedValueError, match=words):
        pk.jit(lambda x, k: (generator.random(), use(x, k)))(pk.ones(4)[::2], 0.5)


def test_a_captured_array_and_its_views_are_returned_as_they_are():
    table = pk.zeros(3)
    f = pk.jit(lambda: (table, table[1:]))
    for k in range(3):
        whole, tail = f()
        tail[0] = k
        assert whole is table
        assert table.tolist() == [0, k, 0]


def test_dataclasses_and_named_tuples_nest():
    @dataclasses.dataclass(frozen=True, slots=True)
    class Layer:
        weight: pk.Array
        gain: float

        def __call__(self, x):
            return x * self.weight * self.gain

    pair = collections.namedtuple("pair", "layer x")
    f = pk.jit(lambda p: pair(dataclasses.replace(p.layer, weight=p.layer(p.x)), p.x))
    for gain in (2.0, 3.0):
        result = f(pair(Layer(pk.asarray([5.0]), gain), pk.ones(1)))
        assert (type(result), type(result.layer)) == (pair, Layer)
        assert (result.layer.weight.item(), result.layer.gain) == (5 * gain, gain)
    assert f.why_not_replayed() is None

    layer, optimiser = Layer(pk.asarray([5.0]), 2.0), pk.optim.SGD(1.0)
    slopes = pk.grad(lambda layer: layer(1).sum())(layer)
    assert optimiser.update(layer, slopes, ())[0].weight.item() == 3


def test_the_library_and_an_ordered_dict_as_arguments():
    f = pk.jit(lambda xp, weights: xp.negative(weights["w"]) + xp.random.rand() // 1)
    weights = collections.OrderedDict(w=pk.ones(1))
    assert replays(f, pk, weights), f.why_not_replayed()
    assert f(pk, weights).item() == -1


class Doubling(dict):
    def __getitem__(self, key):
        return 2 * super().__getitem__(key)


class Dotted(dict):
    def __init__(self, **entries):
        super().__init__(entries)
        self.__dict__ = self


class Scaled(list):
    gain = 1

    def __init__(self, items, gain):
        super().__init__(items)
        self.gain = gain


@pytest.mark.parametrize(
    ("make", "use"),
    [
        (lambda x, k: Doubling(w=x * k), lambda d: d["w"]),
        (lambda x, k: Dotted(w=x * k), lambda d: d.w + d["w"]),
        (lambda x, k: Scaled([x], 2 * k), lambda d: d[0] * d.gain),
        (lambda x, k: collections.Counter(w=x * k), lambda d: d["w"] * (2 + d["absent"])),
        (
            lambda x, k: collections.defaultdict({1: int, 3: list}[k], w=x),
            lambda d: d["w"] * (2 if d.default_factory is int else 6),
        ),
    ],
)
def test_subclasses_of_containers_keep_their_ways(make, use):
    f, x = pk.jit(lambda given: (use(given), given)), pk.ones(1)
    for k in (1, 1, 3, 1):
        value, returned = f(given := make(x, k))
        assert value.item() == use(returned).item() == 2 * k
        assert type(returned) is type(given)


def test_the_items_of_a_list_with_attributes_are_named_by_their_places():
    assert pk.tree.to_dict(Scaled([5, 6], 2)) == {"0": 5, "1": 6}


def test_a_container_whose_attribute_may_change_is_refused():
    with pytest.raises(TypeError, match="'gain' holds a list; use a dataclass"):
        pk.jit(lambda d: d[0] * d.gain[0])(Scaled([pk.ones(1)], [2]))


def test_a_model_with_an_optimiser_replays():
    class Dense:
        def __init__(self, name):
            self.name, self.activation = name, pk.tanh

        def __call__(self, parameters, x):
            return self.activation(x * parameters[self.name])

    layers, optimiser, rng = [Dense("a"), Dense("b")], pk.optim.Adam(), pk.random.default_rng(0)

    def loss(parameters, x):
        for layer in layers:
            x = layer(parameters, x)
        return x.sum()

    @pk.jit
    def step(parameters, state, rate):
        slopes = pk.grad(loss)(parameters, rng.normal(size=2))
        return optimiser.update(parameters, slopes, state, rate)

    parameters = {"a": pk.ones(2), "b": pk.ones(2)}
    state = optimiser.init(parameters)
    for rate in (0.1, 0.2):
        parameters, state = step(parameters, state, rate)
    assert step.why_not_replayed() is None


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["fit_drawing", "fluid", "learn_picture", "life", "n_body", "reaction_diffusion", "silk"],
)
def test_the_gallery_replays_while_its_controls_move(name, monkeypatch, tmp_path):
    frames, positions = [], itertools.count(1)
    monkeypatch.setattr(pk, "animate", frames.append)
    monkeypatch.setattr(pk, "show", lambda *args, **options: None)
    monkeypatch.setattr(pk, "picture", lambda max_side: pk.ones((8, 8, 3)))
    monkeypatch.setattr(pk, "slider", lambda name, low, high, value: value / next(positions))
    monkeypatch.setattr(pk, "menu", lambda name, options: (0.05 / next(positions), 0.06))
    source = next(Path().glob(f"**/examples/{name}.py")).read_text()
    (script := tmp_path / "script.py").write_text(source.replace("512", "16").replace("4096", "16"))
    names = runpy.run_path(str(script))
    for index in range(3):
        pointer = types.SimpleNamespace(x=index / 3, y=0.5, down=index == 1, over=False)
        frames[0](types.SimpleNamespace(index=index, time=index / 60, pointer=pointer))
    jitted = [each for each in names.values() if "why_not_replayed" in dir(each)]
    assert {each.why_not_replayed() for each in jitted} == {None}


def test_an_interrupt_at_the_end_of_a_trace_costs_later_ones_nothing(monkeypatch):
    def interrupt(tool):
        raise KeyboardInterrupt

    x, scale = pk.ones(2), [2]

    def scaled(x):
        return x * scale[0]

    for _ in range(3):
        with monkeypatch.context() as patch:
            patch.setattr(sys.monitoring, "free_tool_id", interrupt)
            with pytest.raises(KeyboardInterrupt):
                pk.jit(scaled)(x)
    jitted = pk.jit(scaled)
    assert jitted(x).tolist() == jitted(x).tolist() == [2, 2]
    assert jitted.why_not_replayed() is None
    scale[0] = 3
    assert jitted(x).tolist() == [3, 3]


def test_an_interrupt_at_the_start_of_a_trace_leaves_no_monitoring_behind():
    def interrupt(frame, event, function):
        is_there = event == "c_return" and frame.f_globals["__name__"].endswith(".monitoring")
        if is_there and function.__name__ == "append":
            raise KeyboardInterrupt

    x = pk.ones(2)
    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(interrupt)  # which ends as it raises
        pk.jit(lambda x: x * 2)(x)
    assert "pk.jit" not in map(sys.monitoring.get_tool, (3, 4))


def test_a_dataclass_without_equality_keeps_its_identity():
    @dataclasses.dataclass(eq=False)
    class Layer:
        weight: pk.Array

    first, second = Layer(pk.ones(2)), Layer(pk.ones(2))
    rates = {first: 3}
    by_key = pk.jit(lambda layer: layer.weight * rates.get(layer, 5))
    compared = pk.jit(lambda a, b: a.weight * (3 if a == b else 5))
    for layer, expected in [(second, 5), (first, 3), (second, 5)]:
        assert by_key(layer).tolist() == compared(layer, first).tolist() == [expected] * 2
    plain = pk.jit(lambda a, b: a.weight + (a.weight.shape == b.weight.shape))
    assert plain(first, second).tolist() == plain(second, first).tolist() == [2, 2]
    assert plain.why_not_replayed() is None

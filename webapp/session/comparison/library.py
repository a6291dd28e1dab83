"""NumPy, dressed as pykernels, so that a script can run on it unchanged."""

import contextlib
import functools
import types

import numpy as np

import pykernels as pk
from pykernels.defaults import default_for

from . import functions, limits, names
from .arrays import TimedArray, our_dtype, plain
from .limits import Obstacle

_DOUBLES = ("float64", "complex128")
_READERS = ("load", "loadtxt", "genfromtxt", "fromfile", "frombuffer")  # they keep NumPy's dtypes
_MAKERS = ("zeros", "ones", "empty", "full", "eye", "arange", "linspace")  # lazy on the GPU
_SUMS = ("sum", "prod", "cumsum", "cumprod", "mean")  # they call an array's own arithmetic


class Library:
    """Without a referee it is for timing: it draws NumPy's random numbers, and runs no kernel."""

    def __init__(self, referee=None):
        self._referee = referee
        self.is_lending = self._is_looping = False
        self.may_lend = referee is not None
        self.borrowed_draws = 0

    def as_module(self, sampler=None):
        return _Namespace(
            self,
            (),
            **{name: getattr(pk, name) for name in names.SHARED},
            **{name: self._loop(name) for name in names.LOOPS},
            **{name: _Namespace(self, (name,)) for name in names.NAMESPACES},
            Array=np.ndarray,
            eval=lambda *arrays: None,
            jit=lambda function: function,
            kernel=sampler and sampler.kernel,
            vmap=sampler and sampler.vmap,
            random=_Generator(self, pk.random if self._referee else np.random),
        )

    def adopt(self, result, *, is_rounded=False):
        if self._referee:
            return self._referee.adopt(result, is_rounded=is_rounded)
        return result.view(TimedArray) if isinstance(result, np.ndarray) else result

    @contextlib.contextmanager
    def lending(self):
        """Meanwhile, each name means what it does in pykernels."""
        was_lending, self.is_lending = self.is_lending, True
        before = pk.stats().draws - self.borrowed_draws
        try:
            yield
        finally:
            self.is_lending, self.borrowed_draws = was_lending, pk.stats().draws - before

    @contextlib.contextmanager
    def looping(self):
        was_looping, self._is_looping = self._is_looping, True
        try:
            yield
        finally:
            self._is_looping = was_looping

    def call(self, path, ours, theirs, /, *args, **kwargs):
        if self.is_lending:
            return ours(*args, **kwargs)
        name = path[-1]
        args, kwargs = list(map(our_dtype, args)), {k: our_dtype(v) for k, v in kwargs.items()}
        if isinstance(theirs, np.ufunc) or name in _SUMS:
            given = [self._as_operand(each) for each in args]
            return self.adopt(theirs(*given, **kwargs))
        if self._referee:
            is_factoring = path[0] == "linalg" and not name.endswith("norm")
            limits.check_work(name, args, is_factoring=is_factoring)
            if name in _MAKERS:
                with self.lending():
                    limits.check_size(getattr(ours(*args, **kwargs), "size", 0))
        args, kwargs = plain(args), {key: plain(value) for key, value in kwargs.items()}
        given = [*args, *kwargs.values()]
        result = _call_with_indices(theirs, args, kwargs)
        return self._results(result, given, keeps_dtype=name in _READERS)

    def draw(self, method, /, *args, **kwargs):
        """Random numbers come from the GPU for both sides, so that both have the same data."""
        if self.is_lending:
            return method(*args, **kwargs)
        if not self._referee:
            return self._results(method(*args, **kwargs), [*args, *kwargs.values()])
        if self._is_looping or "out" in kwargs:
            raise Obstacle("NumPy cannot be given the random numbers of a loop, a vmap or an out=.")
        with self.lending():
            if method.__name__ == "shuffle":
                method(shuffled := pk.asarray(args[0]), *args[1:], **kwargs)
                return np.copyto(plain(args[0]), shuffled.numpy())
            result = method(*plain(args), **kwargs)
            if not isinstance(result, pk.Array):
                return result
            limits.check_size(result.size)
            return self.adopt(result.numpy()[()])

    def _as_operand(self, value):
        if isinstance(value, list | tuple) and not all(type(each) is int for each in value):
            return self._results(np.array(value), [value])
        return self.adopt(value) if type(value) is np.ndarray else value

    def _results(self, result, given, *, keeps_dtype=False):
        if isinstance(result, tuple | list):
            parts = [self._results(each, given, keeps_dtype=keeps_dtype) for each in result]
            return getattr(result, "_make", type(result))(parts)
        if not isinstance(result, np.ndarray):
            return result
        is_new = not any(np.may_share_memory(result, x) for x in given if isinstance(x, np.ndarray))
        if is_new and not keeps_dtype:
            result = _with_our_defaults(result, given)
        return self.adopt(result, is_rounded=is_new)

    def _loop(self, name):
        def call(*args, **kwargs):
            if self.is_lending:
                return getattr(pk, name)(*args, **kwargs)
            with self.looping():
                return pk.tree.map(self.adopt, getattr(functions, name)(*args, **kwargs))

        return call


class _Namespace(types.ModuleType):
    """`own` names stand as they are given, and the others lead to NumPy's versions."""

    def __init__(self, library, path, **own):
        super().__init__(".".join(["pykernels", *path]))
        vars(self).update(own, _library=library, _path=path)

    def __getattr__(self, name):
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        path = (*self._path, name)
        ours = functools.reduce(getattr, path, pk)
        if name == "__all__":
            return [each for each in ours if not names.missing((*self._path, each))]
        if self._library.is_lending or name.endswith("Error"):
            return ours
        if reason := names.missing(path):
            raise Obstacle(reason)
        if not callable(theirs := names.counterpart(*path)) or isinstance(theirs, type):
            return theirs
        function = _Function(self._library, path, ours, theirs)
        if not self._library.may_lend:  # a kernel must find pykernels' own
            setattr(self, name, function)
        return function


class _Function:
    def __init__(self, library, path, ours, theirs):
        self._library, self._parts = library, (path, ours, theirs)
        self.__name__ = path[-1]

    def __call__(self, *args, **kwargs):
        return self._library.call(*self._parts, *args, **kwargs)

    def __getattr__(self, name):
        """A method of a ufunc."""
        _, ours, theirs = self._parts
        return getattr(ours if self._library.is_lending else theirs, name)


class _Generator:
    """A module of random functions, or a generator."""

    def __init__(self, library, source):
        self._library, self._source = library, source

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        is_modern = self._source is np.random and not hasattr(np.random, name)
        method = getattr(np.random.default_rng() if is_modern else self._source, name)
        if name in ("default_rng", "RandomState", "Generator"):
            return lambda *args, **kwargs: _Generator(self._library, method(*args, **kwargs))
        if name == "spawn":
            return lambda count: [_Generator(self._library, each) for each in method(count)]
        return functools.partial(self._library.draw, method)


def _call_with_indices(function, args, kwargs):
    """Pyodide's NumPy has 32-bit indices, and some of its functions refuse longer ones."""
    try:
        return function(*args, **kwargs)
    except TypeError as error:
        if "from dtype('int64') to dtype('int32')" not in str(error):
            raise
    shorter = (x.astype(np.intp) if getattr(x, "dtype", 0) == np.int64 else x for x in args)
    return function(*shorter, **kwargs)


def _with_our_defaults(result, arguments):
    """Where no argument settles it, Pyodide's NumPy picks float64 and int32, and `pk` does not."""
    if result.dtype.name not in (*_DOUBLES, "int32"):
        return result
    given = set(_dtypes_in(arguments))
    is_asked = "int32" in given if result.dtype == np.int32 else not given.isdisjoint(_DOUBLES)
    return result if is_asked else result.astype(default_for(result.dtype.kind), copy=False)


def _dtypes_in(values):
    for value in values:
        if isinstance(value, list | tuple):
            yield from _dtypes_in(value)
        elif isinstance(value, np.ndarray | np.integer):
            yield value.dtype.name
        elif isinstance(value, str | type | np.dtype):
            with contextlib.suppress(TypeError, ValueError, SyntaxError):  # a mode, or subscripts
                yield np.dtype(value).name

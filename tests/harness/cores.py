"""The stages run side by side and share the cores, so that none idles while a share finishes."""

import collections
import contextlib
import threading

# The longest shares go first, which leaves short ones to even out the end.
_ORDER = ("lint", "pure", "browser", "models", "conformance", "modest", "firefox")

_change = threading.Condition()
_waiting = []
_free = 1
_locks = collections.defaultdict(threading.RLock)


def set_count(count):
    global _free
    _free = count


@contextlib.contextmanager
def one(stage):
    """Waits for a core, and holds it."""
    global _free
    rank = _ORDER.index(stage)
    with _change:
        _waiting.append(rank)
        _change.wait_for(lambda: _free and rank == min(_waiting))
        _waiting.remove(rank)
        _free -= 1
        _change.notify_all()
    try:
        yield
    finally:
        with _change:
            _free += 1
            _change.notify_all()


def setting_up(what):
    """A lock, so that each thing that the cache lacks is fetched by one thread."""
    with _change:
        return _locks[what]

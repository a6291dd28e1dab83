"""The back ends of a stage run side by side, so that no core idles while one share finishes."""

import threading

_free = threading.Semaphore()


def set_count(count):
    global _free
    _free = threading.Semaphore(count)


def one():
    """A context manager that waits for a core, and holds it."""
    return _free


# What is missing from the cache is fetched by one thread.
setting_up = threading.RLock()

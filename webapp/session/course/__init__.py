"""Judges answers to the exercises. It knows nothing of the session, so CPython can run it too."""

from . import elements, threads

EXERCISES = {f"exercises/{name}": each for name, each in elements.EXERCISES.items()} | {
    f"threads/{name}": each for name, each in threads.EXERCISES.items()
}

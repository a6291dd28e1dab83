"""What the exercises of both courses share: trials, and the verdict that the page shows."""

import inspect
import textwrap
import traceback
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_ROWS_AROUND = 2


class NotYet(Exception):
    """An answer is refused. `table` has rows of index, expected, got and whether they differ."""

    def __init__(self, message, *, lines=(), table=()):
        super().__init__(message)
        self.lines, self.table = lines, table


@dataclass(kw_only=True)
class Exercise:
    """A subclass has `_try(kernel, inputs, verdict, has_gpu)`, which raises or gives praise.

    It also notes in `verdict` what the page shows of that trial.

    Attributes:
        kernel: The name that the script gives its answer.
        trials: Gives a list of inputs for each trial, from a seeded `draw(shape, low, high)`.
            A solved exercise shows the first.
        reference: Gives the right result from a trial's inputs.
        solution: The lines that take the place of the kernel's body.
    """

    kernel: str
    trials: Callable
    reference: Callable
    hint: str
    solution: str

    def refusal(self, message):
        solution = textwrap.dedent(self.solution).strip()
        return {"isSolved": False, "message": message, "hint": self.hint, "solution": solution}

    def judge(self, namespace, *, has_gpu=True):
        """The verdict on the script that left this namespace."""
        kernel, verdict = namespace.get(self.kernel), self.refusal("")
        if not hasattr(kernel, "simulate"):
            return self.refusal(f"The check needs a kernel named {self.kernel}.")
        rng = np.random.default_rng(0)
        trials = self.trials(lambda shape, low=1, high=10: rng.integers(low, high, shape, np.int32))
        try:
            praise = self._try(kernel, trials[0], verdict, has_gpu)
            solved = verdict | {"isSolved": True, "message": praise}
            for inputs in trials[1:]:
                self._try(kernel, inputs, verdict, has_gpu)
        except NotYet as fault:
            message, lines, verdict["table"] = str(fault), fault.lines, list(fault.table)
        except Exception as error:
            message = "".join(traceback.format_exception_only(error)).strip()
            message, lines = message.removeprefix("pykernels.errors."), _lines_of(error, kernel)
        else:
            return solved
        marks = [{"line": line, "message": message} for line in sorted(set(lines))]
        return verdict | {"message": message, "marks": marks}


def parameters(kernel):
    return list(inspect.signature(kernel.__wrapped__).parameters)


def listing(names, inputs):
    """Assignments that would make these inputs."""
    return "\n".join(
        f"{name} = {np.array2string(np.asarray(x), 72, separator=', ', prefix=f'{name} = ')}"
        for name, x in zip(names, inputs, strict=False)
    )


def subscript(name, index):
    return f"{name}[{', '.join(map(str, index))}]"


def first_wrong(name, got, expected):
    """The first index that differs, a sentence on it and a table of those around it, or None."""
    wrong = ~np.isclose(got, expected, rtol=1e-4, atol=1e-6).ravel()
    if not wrong.any():
        return None
    first, indices = int(wrong.argmax()), list(np.ndindex(expected.shape))
    near = range(max(first - _ROWS_AROUND, 0), min(first + _ROWS_AROUND + 1, wrong.size))
    table = [
        [subscript(name, indices[k]), f"{expected.flat[k]:g}", f"{got.flat[k]:g}", bool(wrong[k])]
        for k in near
    ]
    count = f"{wrong.sum()} of {wrong.size} elements {'is' if wrong.sum() == 1 else 'are'} wrong"
    return indices[first], f"{count}. The first is {subscript(name, indices[first])}", table


def _lines_of(error, kernel):
    filename = kernel.__wrapped__.__code__.co_filename
    frames = traceback.extract_tb(error.__traceback__)
    return [frame.lineno for frame in frames if frame.filename == filename][-1:]

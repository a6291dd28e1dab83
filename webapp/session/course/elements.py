"""The first course, in which a `@pk.kernel` returns one element."""

import numpy as np

import pykernels as pk

from .exercise import Exercise, NotYet, first_wrong, listing, parameters


class ElementExercise(Exercise):
    def _try(self, kernel, inputs, verdict, has_gpu):
        expected = self.reference(*inputs)
        verdict["inputs"] = listing(parameters(kernel), inputs)
        # Made anew, since `bounds=` would excuse a read out of range.
        strict = pk.kernel(kernel.__wrapped__)
        # `simulate` names the element that fails, and sees a read whose value goes unused.
        for run in [strict.simulate, kernel] if has_gpu else [strict.simulate]:
            got = np.asarray(run(*inputs, shape=expected.shape))
            if got.shape != expected.shape:
                raise NotYet("The kernel must return one number.")
            if found := first_wrong("result", got, expected):
                raise NotYet(f"{found[1]}.", table=found[2])
        del verdict["inputs"]
        return "Every element is right, and every read is in range."


def _floats(*trials, offset=0):
    """Each trial is the shapes of its inputs."""
    return lambda draw: [
        [draw(shape, -9).astype(np.float32) + offset for shape in shapes] for shapes in trials
    ]


def _softmax(x):
    powers = np.exp(x.astype(np.float64))
    return powers / powers.sum(axis=1, keepdims=True)


EXERCISES = {
    "01_map": ElementExercise(
        kernel="add_ten",
        trials=_floats([6], [9]),
        reference=lambda x: x + 10,
        hint="x[i] is an ordinary number. What you return becomes element i of the result.",
        solution="""
            i = pk.index()
            return x[i] + 10
        """,
    ),
    "02_zip": ElementExercise(
        kernel="larger",
        trials=_floats([6, 6], [9, 9]),
        reference=np.maximum,
        hint="Read both arrays at the same i, and choose between the two numbers.",
        solution="""
            i = pk.index()
            return max(a[i], b[i])
        """,
    ),
    "03_reverse": ElementExercise(
        kernel="reverse",
        trials=_floats([6], [9]),
        reference=lambda x: x[::-1],
        hint="Element 0 comes from x.shape[0] - 1, and each later one from a place further left.",
        solution="""
            i = pk.index()
            return x[x.shape[0] - 1 - i]
        """,
    ),
    "04_outer": ElementExercise(
        kernel="outer",
        trials=_floats([3, 4], [5, 2]),
        reference=np.outer,
        hint="The reads are right already. An outer product is a multiplication table.",
        solution="""
            row, column = pk.index()
            return a[row] * b[column]
        """,
    ),
    "05_transpose": ElementExercise(
        kernel="transpose",
        trials=_floats([(3, 3)], [(2, 5)]),
        reference=np.transpose,
        hint="The result's row 0 is the input's column 0.",
        solution="""
            row, column = pk.index()
            return x[column, row]
        """,
    ),
    "06_stencil": ElementExercise(
        kernel="smooth",
        trials=_floats([6], [9], [1]),
        reference=lambda x: np.convolve(np.pad(x, 1, "edge"), np.ones(3) / 3, "valid"),
        hint="Before you read, keep each index from 0 to x.shape[0] - 1, with max and min.",
        solution="""
            i = pk.index()
            left, right = max(i - 1, 0), min(i + 1, x.shape[0] - 1)
            return (x[left] + x[i] + x[right]) / 3
        """,
    ),
    "07_row_sums": ElementExercise(
        kernel="row_sums",
        trials=_floats([(3, 4)], [(5, 2)]),
        reference=lambda x: x.sum(axis=1),
        hint="The row stays the same while the loop's variable moves along it: x[row, k].",
        solution="""
            row = pk.index()
            total = 0.0
            for k in range(x.shape[1]):
                total += x[row, k]
            return total
        """,
    ),
    "08_histogram": ElementExercise(
        kernel="histogram",
        trials=lambda draw: [[draw(40, 0, 32)], [draw(50, 0, 32)]],
        reference=lambda values: np.bincount(values, minlength=32),
        hint="Loop over range(values.shape[0]), and count the values that equal own.",
        solution="""
            own = pk.index()
            count = 0
            for k in range(values.shape[0]):
                if values[k] == own:
                    count += 1
            return count
        """,
    ),
    "09_softmax": ElementExercise(
        kernel="softmax",
        trials=lambda draw: (
            _floats([(2, 3)], offset=100)(draw) + _floats([(3, 4)], offset=300)(draw)
        ),
        reference=_softmax,
        hint="Go along the row twice: first for its largest value, then for the sum of the powers.",
        solution="""
            row, column = pk.index()
            top, total = -math.inf, 0.0
            for k in range(x.shape[1]):
                top = max(top, x[row, k])
            for k in range(x.shape[1]):
                total += math.exp(x[row, k] - top)
            return math.exp(x[row, column] - top) / total
        """,
    ),
    "10_matmul": ElementExercise(
        kernel="matmul",
        trials=_floats([(2, 3), (3, 4)], [(3, 5), (5, 2)]),
        reference=np.matmul,
        hint="The code has the first product. Put a k in place of each 0, and add up over all k.",
        solution="""
            row, column = pk.index()
            total = 0.0
            for k in range(a.shape[1]):
                total += a[row, k] * b[k, column]
            return total
        """,
    ),
}

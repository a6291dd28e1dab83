"""Work that is measured against other work of pykernels': growth, writes and checks."""

from dataclasses import replace

import pykernels as pk

from ..case import Case, label, normal, sized
from .movement import with_indices

SIDE, LENGTH, WRITES = sized(4096, 128), sized(4_000_000, 2000), 16


def growth(name, work):
    def case(title, size):
        return Case(title, normal(size), work)

    tenth = case("a tenth of the data", LENGTH)
    return replace(case(f"Growth of {name} to {10 * LENGTH}", 10 * LENGTH), yardstick=tenth)


def write_rows(x, row):
    for index in range(WRITES):
        x[index] = row
        pk.eval(x)
    return x


def writes(title, rows):
    return Case(title, normal((rows, SIDE), SIDE), write_rows, operations=WRITES)


def checks(name, work):
    """`work` takes the values, the indices and whether to check them."""
    inputs = with_indices(LENGTH, LENGTH, LENGTH)
    unchecked = Case("the same unchecked", inputs, lambda x, i: work(x, i, False))
    return Case(
        f"Checked {name} of {LENGTH}", inputs, lambda x, i: work(x, i, True), yardstick=unchecked
    )


def scatter(x, indices, is_checked):
    totals = pk.zeros_like(x)
    pk.add_at(totals, indices, x, mode="raise" if is_checked else "drop")
    return totals


def look_up(indices, x):
    return x[indices[pk.index()]]


LOOK_UPS = {True: pk.kernel(look_up), False: pk.kernel(look_up, bounds="clip")}
JITTED = {is_checked: pk.jit(kernel) for is_checked, kernel in LOOK_UPS.items()}
LINEAR = {"tanh": lambda x: pk.tanh(x), "sum": lambda x: x.sum(), "cumsum": lambda x: x.cumsum()}
CASES = [
    *(replace(growth(*item), most_multiple=12) for item in LINEAR.items()),
    replace(
        writes(f"Write a row of {label((SIDE, SIDE))}", SIDE),
        yardstick=writes(f"a write to {WRITES} rows", WRITES),
        most_multiple=2,
    ),
    checks(
        "gather", lambda x, i, is_checked: pk.take(x, i, mode="raise" if is_checked else "clip")
    ),
    checks("scatter-add", scatter),
    checks("kernel", lambda x, i, is_checked: LOOK_UPS[is_checked](i, x)),
    checks("kernel, jit,", lambda x, i, is_checked: JITTED[is_checked](i, x)),
]

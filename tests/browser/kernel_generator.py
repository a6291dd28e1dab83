"""Writes random kernels whose arithmetic is exact in 32 bits, so that no tolerance is needed.

Ints stay under 1,000 in size. Reals are quarters from -16 to 16, and may hold an int.
"""

import random

INTS, REALS = ("i", "j", "k"), ("x", "y")
HEADER = """
import math
import pykernels as pk

TABLE = ((1, -2), (0, 3), (-4, 5))

def tidy(value):
    return min(max(math.floor(value * 4), -64), 64) / 4

def split(n, scale=2):
    if n < 0:
        return -n // 3, 0
    return n % 7, n / scale

def positive(n):
    assert n > 0
    return n

def unless_zero(n):
    if n:
        found = 1
    return found

def last_below(n):
    for k in range(n):
        pass
    return k

def generated(ints, reals, shift: int):
    row, column = pk.index()
    i, j, k = ints[row, column], column - 2, shift
    x, y = reals[row, column], 1
    cells = [row, 2, -3]
"""
RESULT = "return i + 1000 * j + 1000000 * (k + sum(cells) % 100), x + y * 256.0"
# Ints that raise now and then. A kernel has one kind, so it does not matter which element is first.
RISKS = {
    IndexError: [
        "ints[row, column + ($Z == 0) * 4]",
        "ints[row + 1, column] if row < 2 + ($Z == 0) else 0",
        "ints[-3 - ($Z == 0), column]",
        "cells[2 + ($Z == 0)]",
        "TABLE[0][-2 - ($Z == 0)]",
    ],
    ZeroDivisionError: ["$I // $Z", "$I % $Z", "divmod(5, $Z)[1]"],
    OverflowError: [
        "(2147483647 + ($Z == 0)) % 9",
        "(-2147483647 - 2 * ($Z == 0)) % 9",
        "(46340 + ($Z == 0)) ** 2 % 9",
        "(1 << 30 + ($Z == 0)) % 9",
        "abs(-2147483647 - ($Z == 0)) % 9",
        "int(3e9 * ($Z == 0))",
    ],
    ValueError: ["$I >> abs($Z) - 1", "math.isqrt(abs($Z) - 1)", "round(0.0 / $Z)"],
    AssertionError: ["positive(abs($Z))"],
    UnboundLocalError: ["unless_zero($Z)", "last_below(min(abs($Z), 3))"],
    RuntimeError: ["last_below(2 + 5000 * ($Z == 0))"],
}


class Generator:
    def __init__(self, seed, error=None):
        self._random = random.Random(seed)
        self._loops = 0
        self._risks = RISKS.get(error, [])
        self._length = 2 if error else 5

    def source(self):
        return HEADER + "\n".join(
            f"    {line}" for line in [*self._block(self._length, 2, False), RESULT]
        )

    def _fill(self, templates, depth):
        """Each capital letter after a $ becomes a new expression of that kind."""
        makers = {"I": self._int, "R": self._real, "B": self._test, "P": self._place}
        makers["Z"] = self._seldom_zero
        first, *rest = self._random.choice(templates).split("$")
        return first + "".join(makers[part[0]](depth) + part[1:] for part in rest)

    def _seldom_zero(self, depth):
        forms = ["(ints[row, column] - 7)", "(ints[row, column] + shift - 7)", "($I + row - 7)"]
        return self._fill(forms, min(depth, 1) - 1)

    def _place(self, depth):
        """A column, in one of the forms whose range the translator reasons about."""
        size = "ints.shape[1]"
        forms = [f"$I % {size}", f"min(max($I, 0), {size} - 1)", "-1 - column", "column - 1", "0"]
        return self._fill([*forms, f"max(min($I, {size} - 1), -{size})"], depth - 1)

    def _int(self, depth):
        if depth <= 0:
            return self._random.choice([*INTS, *INTS, "row", str(self._random.randint(-9, 9))])
        if self._risks and self._random.random() < 0.3:
            return f"({self._fill(self._risks, depth - 1)})"
        forms = ["$I + $I", "$I - $I", "$I % 31 * ($I % -29)", "$I // ($I | 1)", "$I % ($I | 1)"]
        forms += ["$I // 4", "$I // 3", "$I % 8", "$I & $I", "$I ^ ~$I", "$I >> $I % 5", "-$I"]
        forms += ["$I % 9 << ($I & 3)", "($I % 7 - 3) ** ($I & 3)", "abs($I)", "min($I, $I)"]
        forms += ["max($I, 2, $I)", "$I if $B else $I", "$I or $I", "$I and $I", "$B + $B"]
        forms += ["round($R)", "int($R)", "math.ceil($R)", "ints[row, $P]", "cells[$I % 3 - 1]"]
        return f"({self._fill([*forms, 'TABLE[$I % 3][$I & 1]'], depth - 1)})"

    def _real(self, depth):
        if depth <= 0:
            return self._random.choice([*REALS, *REALS, str(self._random.randint(-20, 20) / 4)])
        forms = ["$R + $R", "$R - $I % 9", "tidy($R * $R)", "$I % 50 / 4", "$R % 1.5", "$R // -2"]
        forms += ["-abs($R)", "max($R, $I % 5)", "$R if $B else $I % 5", "reals[-1 - row, $P]"]
        return f"({self._fill([*forms, 'tidy($R ** 2)', 'pk.vec2($R, 1).yx[$I % 2]'], depth - 1)})"

    def _test(self, depth):
        forms = ["$I < $I", "$R >= $R", "-5 < $I <= $R", "$I % 2 == 0", "$I != $R", "$I in (0, 1)"]
        if depth > 0:
            forms += ["$B and $B", "$B or $B", "not $B", "not $I"]
        return f"({self._fill(forms, depth - 1)})"

    def _block(self, length, depth, in_loop):
        return [line for _ in range(length) for line in self._statement(depth, in_loop)]

    def _statement(self, depth, in_loop):
        choose = self._random.choice
        if depth == 0 or self._random.random() < 0.5:
            a, b = self._random.sample(INTS, 2)
            real = choose(REALS)
            forms = [f"{a} = $I % 999 - 499", f"{a} = max(min($I, 99), 0)", f"{real} = tidy($R)"]
            forms += [f"{a}, {b} = {b}, $I % -77", f"{real} = $I % 9", "x, y = y, x", f"{a} //= 2"]
            forms += ["cells[$I % 3] = $I % 99", f"{a}, {real} = split($I % 31 - 9)"]
            return [self._fill(forms, 2)]

        def body(in_loop):
            lines = self._block(choose([1, 2]), depth - 1, in_loop)
            exits = [RESULT, *["break", "continue"] * 2 * in_loop]
            if self._random.random() < 0.4:
                lines += [f"if {self._test(0)}:", f"    {choose(exits)}", *self._block(1, 0, False)]
            return [f"    {line}" for line in lines]

        self._loops += 1
        count = f"count{self._loops}"
        match choose(["if", "else", "for", "while"]):
            case "if":
                return [f"if {self._test(1)}:", *body(in_loop)]
            case "else":
                first = [f"if {self._test(1)}:", *body(in_loop), f"elif {self._test(0)}:"]
                return [*first, *body(in_loop), "else:", *body(in_loop)]
            case "for":
                bounds = ["3", "$I % 4", "-1, $I % 3", "$I % 6, -1, -2", "ints.shape[1]"]
                return [f"for {choose(INTS)} in range({self._fill(bounds, 0)}):", *body(True)]
        start = [f"{count} = 0", f"while {count} < 3 and {self._test(0)}:", f"    {count} += 1"]
        return [*start, *body(True)]


class LockstepGenerator(Generator):
    """Has no lists, and loops that all of a row's elements share, so many run in lockstep."""

    def source(self):
        header = HEADER.replace("cells = [row, 2, -3]", "cells, n, m = (row, 2, -3), 1, row")
        return header + "\n".join(
            f"    {line}" for line in [*self._block(self._length, 3, False), RESULT]
        )

    def _place(self, depth):
        near = ["min(max(column + n, 0), ints.shape[1] - 1)", "(column + m) % ints.shape[1]"]
        return self._random.choice([*near, "column", "m % 4", super()._place(depth)])

    def _int(self, depth):
        return self._random.choice(["n", "m", "ints[row, column]", *[super()._int(depth)] * 5])

    def _statement(self, depth, in_loop):
        choose = self._random.choice
        if depth == 0 or self._random.random() < 0.4:
            a, real = choose(INTS), choose(REALS)
            forms = [f"{a} = $I % 999 - 499", f"{real} = tidy($R)", "m = (m + n + shift) % 7"]
            forms += [f"{a} = ({a} + ints[m % 3, $P]) % 99", f"{a}, {real} = split($I % 31 - 9)"]
            return [self._fill(forms, 1)]

        def body(in_loop):
            lines = self._block(choose([1, 2]), depth - 1, in_loop)
            if self._random.random() < 0.4:
                exits = [RESULT, *["continue"] * 3 * in_loop, *["break"] * in_loop]
                lines += [f"if {test()}:", f"    {choose(exits)}", *self._block(1, 0, False)]
            return [f"    {line}" for line in lines]

        def test():
            return choose([self._test(0), self._test(1), "(m + n) % 2 == 0"])

        match choose(["if", "else", "for", "for"]):
            case "if":
                return [f"if {test()}:", *body(in_loop)]
            case "else":
                return [f"if {test()}:", *body(in_loop), "else:", *body(in_loop)]
        return [f"for n in range({choose(['3', '-1, 2', 'row', 'm % 3'])}):", *body(True)]

"""Judges a `cuda.jit` kernel by its values, its races and its use of memory."""

from dataclasses import dataclass

import numpy as np

from .exercise import Exercise, NotYet, first_wrong, listing, parameters, subscript

_UNWRITTEN = -999
_MOST_CELLS = 256  # that are drawn of one array


@dataclass(kw_only=True)
class LaunchExercise(Exercise):
    """Its kernel takes the output, and then the inputs.

    Attributes:
        launch: The blocks and the threads.
        reads: How many global reads a thread may make.
        atomics: Likewise, or an atomic could stand in for a read.
        shared_reads: Likewise, where one thread must not do the work of its block.
        starts_as: What the output holds before the launch.
    """

    launch: tuple
    reads: int
    atomics: int = 0
    shared_reads: int | None = None
    starts_as: int = _UNWRITTEN

    def _try(self, kernel, inputs, verdict, has_gpu):
        from pykernels import cuda  # the first course need not wait for it

        if not isinstance(kernel, cuda.Kernel):
            raise NotYet(f"{self.kernel} must be made by @cuda.jit.")
        names, expected = parameters(kernel), self.reference(*inputs)
        call = f"{self.kernel}{list(self.launch)}({', '.join(names)})"
        verdict.update(inputs=f"{listing(names[1:], inputs)}\n{call}", touches=None)

        def fresh():
            return [np.full(expected.shape, self.starts_as, np.int32), *(x.copy() for x in inputs)]

        arrays = fresh()
        try:
            record = kernel.simulate[self.launch](*arrays)
        except cuda.SanitizerError as error:
            marked = {(access.array, access.element) for access in error.accesses}
            verdict["touches"] = _touches(error.record, marked, error.accesses[-1].thread)
            message = f"{str(error)[0].upper()}{str(error)[1:]}."
            raise NotYet(message, lines=[access.line for access in error.accesses]) from None

        found = first_wrong(names[0], arrays[0], expected)
        verdict["touches"] = _touches(record, {(names[0], found[0])} if found else ())
        if found:
            raise _wrong_value(record, names[0], *found)
        for access in record.accesses:
            if access.space == "global" and access.array != names[0] and access.kind != "read":
                raise NotYet(f"{access.array} is an input: leave it as it is.", lines=[access.line])
        spent = self._check_budgets(record)

        if not (has_gpu and cuda.is_available()):
            return f"Right in simulate, with no race. {spent}"
        kernel[self.launch](*(arrays := fresh()))
        if found := first_wrong(names[0], arrays[0], expected):
            raise NotYet(f"It is right in simulate, but on the GPU {found[1]}.", table=found[2])
        return f"Right in simulate and on the GPU, with no race. {spent}"

    def _check_budgets(self, record):
        budgets = [
            ("global", "read", record.global_reads, self.reads),
            ("global", "atomic", record.global_atomics, self.atomics),
            ("shared", "read", record.shared_reads, self.shared_reads),
        ]
        spent = []
        for space, kind, counts, budget in budgets:
            thread, most = int(counts.argmax()), int(counts.max())
            made = f"{most} {space} {kind}{'s' * (most != 1)}"
            if budget is not None and most > budget:
                lines = [x.line for x in record.accesses if x[:3] == (thread, kind, space)]
                message = f"thread {thread} makes {made}, and the budget is {budget}"
                raise NotYet(f"The values are right, but {message}.", lines=lines)
            if budget:
                spent.append(f"{made} (budget {budget})")
        return f"A thread makes at most {' and '.join(spent)}."


def _wrong_value(record, name, index, sentence, table):
    writes = [x for x in record.accesses if x.array == name and x.kind != "read"]
    written = {subscript(name, x.element) for x in writes}
    for row in table:
        if row[0] not in written and row[3]:
            row[2] = "not written"
    last = [x for x in writes if x.element == index][-1:]
    who = f"thread {last[0].thread} wrote on line {last[0].line}" if last else "no thread wrote"
    return NotYet(f"{sentence}, which {who}.", lines=[x.line for x in last], table=table)


def _touches(record, marked, culprit=0):
    """For each array and kind of access, the threads that touched each element."""
    found = {}
    for x in record.accesses:
        found.setdefault((x.space, x.array, x.kind), {}).setdefault(x.element, set()).add(x.thread)
    maps = []
    for (space, name, kind), threads in found.items():
        shape = record.arrays[name]
        indices = list(np.ndindex(shape))
        cells = [
            [subscript(name, index), sorted(threads.get(index, ())), (name, index) in marked]
            for index in indices[:_MOST_CELLS]
        ]
        maps.append(
            {
                "name": name,
                "space": space,
                "kind": kind,
                "columns": shape[-1] if len(shape) > 1 else 0,
                "cells": cells,
                "leftOut": len(indices) - len(cells),
            }
        )
    per_block = record.threads.volume
    return {
        "maps": maps,
        "threads": record.blocks.volume * per_block,
        "perBlock": per_block,
        "block": culprit // per_block,
    }

"""Cuts a flow at a long loop, so that its passes can be run in blocks, with arrays between them.

A fragment can write only a few sums, so a loop that reads many places would be run again for each
few. A block of its passes reads few.
"""

import functools
from typing import NamedTuple

from .flow import Flow, Loop
from .modes import Copier, simplified

FIRST_PASS, PASSES = "pk_firstPass", "pk_passes"  # a block's uniforms


class Cut(NamedTuple):
    """`start` and `block` give what the loop carries, which `block` and `rest` take last."""

    start: Flow
    block: Flow
    rest: Flow


@functools.lru_cache(maxsize=128)
def cut_at(source: Flow, position: int) -> Cut:
    loop = source.body[position]
    assert isinstance(loop, Loop)
    types = {
        f"State{k}": source.type(each.inside)
        for k, each in enumerate(loop.carried, len(source.inputs))
    }

    def up_to_loop(more: dict[str, str]) -> tuple[Copier, list[int]]:
        copier = Copier(source, flow := source.like(more))
        copier.copy(source.body[:position])
        return copier, [flow.read_own(name) for name in more]

    start, _ = up_to_loop({})
    start.flow.results = [start.values[each.first] for each in loop.carried]
    block, state = up_to_loop(types)
    block.flow.results = _some_passes(block, loop, state)
    rest, state = up_to_loop(types)
    rest.values.update(zip([each.after for each in loop.carried], state, strict=True))
    rest.copy(source.body[position + 1 :])
    rest.flow.results = [rest.values[x] for x in source.results]
    return Cut(*(simplified(each.flow) for each in (start, block, rest)))


def _some_passes(copier: Copier, loop: Loop, state: list[int]) -> list[int]:
    """A counter is worked out instead of read, which shows what the block's reads can reach."""
    flow, values, firsts = copier.flow, copier.values, list(state)
    earlier, passes = (flow.add("given", "int", detail=name) for name in (FIRST_PASS, PASSES))
    for k, each in enumerate(loop.carried):
        if (step := copier.source.step_of(each)) is not None:
            firsts[k] = flow.counted(values[each.first], earlier, step)

    def limited(made: int, carried: list[int]) -> list[int]:
        goes_on = flow.add("&&", "bool", carried[0], flow.add("<", "bool", made, passes))
        return [goes_on, made, *carried]

    firsts = limited(flow.constant(0, "int"), firsts)
    _, made, *carried = insides = flow.open_loop(firsts)
    values.update(zip([each.inside for each in loop.carried], carried, strict=True))
    copier.copy(loop.body)
    made = flow.add("+", "int", made, flow.constant(1, "int"))
    nexts = limited(made, [values[each.next] for each in loop.carried])
    _, _, *afters = flow.close_loop(firsts, insides, nexts, loop.place)
    return [flow.select(state[0], *pair) for pair in zip(afters, state, strict=True)]

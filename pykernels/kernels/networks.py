"""Batcher's odd-even merge sort, as the pairs of wires to put in order, one after another."""

from collections.abc import Iterator


def merging_network(wires: range) -> Iterator[tuple[int, int]]:
    """Joins two sorted halves. The wires number a power of two."""
    if len(wires) == 2:
        yield wires[0], wires[1]
    else:
        yield from merging_network(wires[::2])
        yield from merging_network(wires[1::2])
        yield from zip(wires[1:-1:2], wires[2::2], strict=True)


def sorting_network(count: int) -> Iterator[tuple[int, int]]:
    """Wires from `count` up to the next power of two would never exchange, and are left out."""

    def sort(wires: range) -> Iterator[tuple[int, int]]:
        if half := len(wires) // 2:
            yield from (*sort(wires[:half]), *sort(wires[half:]), *merging_network(wires))

    return ((a, b) for a, b in sort(range(1 << (count - 1).bit_length())) if b < count)

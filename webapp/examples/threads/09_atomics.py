"""9. Atomics: let many threads add to one element.

Each ballot names a candidate from 0 to 4, and votes starts as zeros. But
+= is a read and then a write. If two threads both read 3, both write 4,
and a vote is lost. cuda.atomic.add(array, index, value) does both as one
step.

Launch: 3 blocks of 8 threads.
Budget: 1 global read and 1 global atomic a thread.
"""

from pykernels import cuda


@cuda.jit
def count_votes(votes, ballots):
    i = cuda.grid(1)
    if i < ballots.size:
        votes[ballots[i]] += 1  # threads collide here

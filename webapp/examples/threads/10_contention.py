"""10. Contention: count at home, and report once.

Now there are up to 64 ballots for the five candidates. Atomics on one
element take turns, so a large launch would spend its time queueing. They
work on shared arrays too, where only one block competes. Mind that
shared memory does not start as zeros.

Launch: 2 blocks of 8 threads.
Budget: 4 global reads and 1 global atomic a thread.
"""

from pykernels import cuda


@cuda.jit
def count_votes(votes, ballots):
    for i in range(cuda.grid(1), ballots.size, cuda.gridsize(1)):
        cuda.atomic.add(votes, ballots[i], 1)  # one for each ballot

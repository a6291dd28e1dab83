"""11. Race: find the fault that a GPU would hide.

Twelve players sit at a round table. In each of three rounds, all pass
half of their coins to the next player. A GPU may well get this right,
since so few threads tend to move in step. Nothing promises that they do.
Find the two accesses that can happen in either order, and mend the
kernel.

Launch: 1 block of 12 threads.
Budget: 1 global read a thread.
"""

from pykernels import cuda


@cuda.jit
def pass_coins(after, before):
    table = cuda.shared.array(12, cuda.int32)
    t = cuda.threadIdx.x
    purse = before[t]
    for _ in range(3):
        gift = purse // 2
        table[(t + 1) % 12] = gift
        cuda.syncthreads()
        purse += table[t] - gift
    after[t] = purse

"""2. Stride: do more elements than there are threads.

Each order of eggs is packed in cartons of six. Find how many cartons
each needs. There are up to 32 orders, and cuda.gridsize(1) says how many
threads there are to share them.

Launch: 2 blocks of 4 threads.
Budget: 4 global reads a thread.
"""

from pykernels import cuda


@cuda.jit
def cartons(needed, eggs):
    i = cuda.grid(1)  # this reaches only the first eight
    needed[i] = (eggs[i] + 5) // 6

"""5. Halo: look past the edge of a block.

For each of 24 houses in a street, count how many of the next three are
taller. Past the end of the street the height is 0. A block cannot see
another's shared memory, so it must fetch the few extra heights that it
needs: its halo.

Launch: 3 blocks of 8 threads.
Budget: 2 global reads a thread.
"""

from pykernels import cuda


@cuda.jit
def taller_ahead(counts, heights):
    near = cuda.shared.array(8, cuda.int32)
    i, t = cuda.grid(1), cuda.threadIdx.x
    near[t] = heights[i]
    cuda.syncthreads()
    count = 0
    for k in range(1, 4):
        if t + k < 8 and near[t + k] > near[t]:  # blind to the next block
            count += 1
    counts[i] = count

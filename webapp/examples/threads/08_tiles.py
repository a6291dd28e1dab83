"""8. Tiles: multiply matrices, a square at a time.

a counts the trains from each village to each of up to 8 hubs, and b
those from each hub to each port. So a @ b counts the ways from a village
to a port.

This code is right, but the threads of a row all read the same row of a.
Let the block copy a 4 by 4 tile of each matrix to shared memory, one
element a thread. Use the two up, and then move on to the next two.

Launch: 2 by 2 blocks, of 4 by 4 threads.
Budget: 4 global reads a thread.
"""

from pykernels import cuda


@cuda.jit
def routes(ways, a, b):
    column, row = cuda.grid(2)
    height, width = ways.shape
    if row < height and column < width:
        total = 0
        for k in range(a.shape[1]):
            total += a[row, k] * b[k, column]  # two reads for each hub
        ways[row, column] = total

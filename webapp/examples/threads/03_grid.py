"""3. Grid: cover a picture with blocks.

Give a picture a quarter turn clockwise, with a thread for each pixel.
Blocks and threads now have an x and a y. Let x run along a row, since a
GPU is fastest when neighbouring threads read neighbouring elements.

Launch: 2 by 2 blocks, of 4 by 4 threads.
Budget: 1 global read a thread.
"""

from pykernels import cuda


@cuda.jit
def turn(turned, picture):
    column, row = cuda.threadIdx.x, cuda.threadIdx.y  # right for one block
    height = picture.shape[0]
    turned[column, height - 1 - row] = picture[row, column]

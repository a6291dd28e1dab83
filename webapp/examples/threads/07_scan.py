"""7. Scan: find your place in the queue.

Move the positive numbers to the front of packed, in their order. The
rest of it is 0 already. To know where to write, a thread needs the count
of positive numbers up to its own. Running totals like these are a scan.

In rounds, let each total take in the one that is 1, 2, 4 and then 8
places before it.

Launch: 1 block of 16 threads.
Budget: 1 global read and 12 shared reads a thread.
"""

from pykernels import cuda


@cuda.jit
def pack(packed, x):
    kept = cuda.shared.array(16, cuda.int32)
    t = cuda.threadIdx.x
    own = x[t]
    kept[t] = 1 if own > 0 else 0
    cuda.syncthreads()
    # Turn kept into running totals here.
    if own > 0:
        packed[t] = own  # this leaves gaps

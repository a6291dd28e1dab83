"""6. Reduction: hold a knockout tournament.

Find the loudest of each block's 16 samples of sound. Here one thread
looks at them all while fifteen idle. Compare them in pairs instead, all
at once, and then the winners in pairs: four rounds leave one.

Launch: 2 blocks of 16 threads.
Budget: 1 global read and 12 shared reads a thread.
"""

from pykernels import cuda


@cuda.jit
def loudest(peaks, samples):
    level = cuda.shared.array(16, cuda.int32)
    t = cuda.threadIdx.x
    level[t] = abs(samples[cuda.grid(1)])
    cuda.syncthreads()
    if t == 0:
        peak = 0
        for k in range(16):  # one thread does all the work
            peak = max(peak, level[k])
        peaks[cuda.blockIdx.x] = peak

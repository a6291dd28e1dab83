"""Inside Pyodide: times each frame of some examples, from Python's call to a finished bitmap."""

import statistics
import sys
import time
from pathlib import Path

import pykernels as pk
from pykernels.display.stages import use_stage
from pykernels.display.stages.base import Stage

FRAMES = 84
FRAME_SECONDS = 0.5  # so that they span the whole of the Mandelbrot zoom
WARM_UP = 3


class Unseen(Stage):
    def place(self, key, figure, title):
        figure.bitmap().close()


def frame_times(example):
    animations, marker = [], pk.asarray([0.0])
    pk.animate = lambda draw, **options: animations.append(draw)
    file = Path(f"examples/{example}.py")
    exec(compile(file.read_text(), file, "exec"), {})
    (draw,) = animations
    for index in range(-WARM_UP, FRAMES):
        now = pk.display.Frame(index, index * FRAME_SECONDS, FRAME_SECONDS, 2, pk.display.Pointer())
        start = time.perf_counter()
        if (result := draw(now)) is not None:
            pk.show(result)
        marker.numpy()  # waits for the GPU
        if index >= 0:
            yield 1e3 * (time.perf_counter() - start)


use_stage(Unseen())
print(f"\nRenderer: {pk.device_info().renderer}\n")
print("| Frame | Median, ms | 95th percentile |\n|---|--:|--:|")
for example in sys.argv[1:]:
    times = list(frame_times(example))
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"| {example} | {statistics.median(times):.2f} | {slow:.2f} |")

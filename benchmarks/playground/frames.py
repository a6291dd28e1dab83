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


def load(example):
    animations = []
    pk.animate = lambda draw, **options: animations.append(draw)
    file = Path(f"examples/{example}.py")
    exec(compile(file.read_text(), file, "exec"), {})
    (draw,) = animations
    return draw


def milliseconds_each(draw, indices):
    """It waits for the GPU once, after the last frame."""
    start = time.perf_counter()
    for index in indices:
        now = pk.display.Frame(index, index * FRAME_SECONDS, FRAME_SECONDS, 2, pk.display.Pointer())
        if (result := draw(now)) is not None:
            pk.show(result)
    marker.numpy()
    return 1e3 * (time.perf_counter() - start) / len(indices)


use_stage(Unseen())
marker = pk.asarray([0.0])
print(f"\nRenderer: {pk.device_info().renderer}\n")
print("| Frame | Back to back, ms | Waited for, ms | 95th percentile |\n|---|--:|--:|--:|")
draws = {example: load(example) for example in sys.argv[1:]} | {"nothing": lambda now: None}
for name, draw in draws.items():
    milliseconds_each(draw, range(WARM_UP))
    steady = milliseconds_each(draw, range(FRAMES))
    times = [milliseconds_each(draw, [index]) for index in range(FRAMES)]
    slow = statistics.quantiles(times, n=20)[-1]
    print(f"| {name} | {steady:.2f} | {statistics.median(times):.2f} | {slow:.2f} |")

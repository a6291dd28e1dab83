"""Results as a Markdown table."""

HEADER = (
    "| Case | pykernels, ms | TensorFlow.js, ms | Times faster (range) | NumPy, ms "
    "| First call, ms: pykernels, TensorFlow.js | Others, ms |\n|---|--:|--:|--:|--:|--:|---|"
)
_COLUMNS = ("pykernels", "tfjs", "numpy")


def _figure(value):
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def row(result):
    times, first = result["ms"], result["first_call_ms"]
    speedup = ""
    if "speedup" in result:
        speedup = "**{}** ({} to {})".format(*map(_figure, result["speedup"]))
    cells = [
        result["name"],
        _figure(times["pykernels"]),
        _figure(times.get("tfjs")),
        speedup,
        _figure(times.get("numpy")),
        ", ".join(f"{first[name]:.0f}" for name in ("pykernels", "tfjs") if name in first),
        ", ".join(f"{name} {_figure(ms)}" for name, ms in times.items() if name not in _COLUMNS),
    ]
    return f"| {' | '.join(cells)} |"

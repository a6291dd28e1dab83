"""Results as a Markdown table."""

_TITLES = (
    "Case",
    "pykernels, ms",
    "TensorFlow.js, ms",
    "Times faster (range)",
    "Limit, ms",
    "NumPy, ms",
    "Others, ms",
    "First calls, ms",
    "Peak MB",
)
HEADER = f"| {' | '.join(_TITLES)} |\n|---|--:|--:|--:|--:|--:|---|--:|--:|"
_OWN_COLUMNS = ("pykernels", "tfjs", "numpy")


def figure(value):
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def heading(renderer, limits):
    rate, flops = limits["written_bytes_per_second"] / 1e9, limits["flops"] / 1e9
    return (
        f"`{renderer}`: writes {figure(rate)} GB/s, computes {figure(flops)} GFLOP/s.\n\n{HEADER}"
    )


def row(result):
    def both(figures, scale=1):
        ours_and_theirs = (figures[name] for name in _OWN_COLUMNS[:2] if name in figures)
        return " / ".join(figure(scale * value) for value in ours_and_theirs)

    def time_of(name):
        error = result["errors"].get(name)
        return figure(times.get(name)) + (f" (wrong by {error:.3g})" if error else "")

    times, speedup = result["ms"], result.get("speedup")
    firsts = result["first_call_ms"]
    cells = [
        result["name"],
        figure(times["pykernels"]),
        time_of("tfjs"),
        "**{}** ({} to {})".format(*map(figure, speedup)) if speedup else "",
        figure(result["limit_ms"]) if result["limit_ms"] >= 0.01 else "",
        figure(times.get("numpy")),
        ", ".join(f"{name} {time_of(name)}" for name in times if name not in _OWN_COLUMNS),
        both(firsts) + "".join(f", {n} {figure(firsts[n])}" for n in firsts if "ONNX" in n),
        both(result.get("peak_bytes", {}), 1e-6),
    ]
    return f"| {' | '.join(cells)} |"

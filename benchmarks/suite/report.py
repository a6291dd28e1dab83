"""What a case's result amounts to, and how it is worded. This runs in plain CPython too."""

LOG = "results.jsonl"
PEERS = ("TensorFlow.js", "jax-js", "ONNX Runtime", "GPU.js")
MOST_MEMORY = 1.2  # times the most frugal peer's
_LEAST_MB = 1  # below which uniforms and rounding decide


def figure(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def is_software(renderer):
    return any(name in renderer for name in ("SwiftShader", "llvmpipe"))


def cause(error):
    return " ".join(str(error).split())[:160] or type(error).__name__


def _least(figures):
    return min((name for name in figures if name.startswith(PEERS)), key=figures.get, default=None)


def fastest_peer(result):
    return _least(result["ms"])


def speedup(result):
    peer = fastest_peer(result)
    return peer and result["ms"][peer] / result["ms"]["pykernels"]


def multiple(result):
    return result["ms"]["pykernels"] / result["ms"]["yardstick"] if "yardstick" in result else None


def memory(result):
    """Our peak over that of the most frugal peer."""
    sizes = result.get("MB", {})
    peer = _least(sizes)
    return sizes["pykernels"] / sizes[peer] if peer and "pykernels" in sizes else None


def misses(result):
    """In words, each goal that the case does not meet, by its kind."""
    if fault := result.get("faults", {}).get("pykernels"):
        return {"fault": fault}
    found, share, target = {}, result.get("of_limit", 0), result.get("target", 1)
    is_at_limit = "enough_of_limit" in result and share >= result["enough_of_limit"]
    if (ratio := speedup(result)) and ratio < target and not is_at_limit:
        found["speed"] = figure(ratio) + f" of {target:g}" * (target != 1)
    if share < (least := result.get("least_of_limit", 0)):
        found["limit"] = f"{share:.0%} of {least:.0%}"
    if (most := result.get("most_multiple")) and multiple(result) > most:
        found["multiple"] = f"{figure(multiple(result))}, not {most:g}"
    if (excess := memory(result) or 0) > MOST_MEMORY and result["MB"]["pykernels"] >= _LEAST_MB:
        found["memory"] = figure(excess)
    return found


def rates(limits):
    copy, arithmetic = figure(limits["GB/s"]), figure(limits["GFLOP/s"])
    return (
        f"The device copies at {copy} GB/s, read plus written, and computes {arithmetic} GFLOP/s."
    )


def line(name, result):
    times, parts = result["ms"], []
    if "pykernels" in times:
        share = result.get("of_limit", 0)
        parts.append(figure(times["pykernels"]) + f" ({share:.0%} of limit)" * (share >= 0.05))
    if ratio := speedup(result):
        parts.append(f"x{figure(ratio)}")
    others = sorted(set(times) - {"pykernels", "yardstick"}, key=times.get)
    parts += [f"{other} {figure(times[other])}" for other in others]
    if "yardstick" in result:
        parts.append(f"{figure(multiple(result))} times {result['yardstick']}")
    faults = result.get("faults", {})
    parts += [f"{other}: {fault}" for other, fault in faults.items() if other != "pykernels"]
    parts += [f"MISS {kind} {words}" for kind, words in misses(result).items()]
    return f"{name}: {' | '.join(parts)}"


def crossover_table(sizes):
    rows = ["| Faster than NumPy from | Data on the GPU | With upload and read |", "|---|--:|--:|"]
    return "\n".join(rows + [f"| {name} | {' | '.join(both)} |" for name, both in sizes.items()])

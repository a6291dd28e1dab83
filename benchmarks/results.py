"""A file of results: for each back end, its device and a line for each case."""

import json


def read(file):
    return json.loads(file.read_text()) if file.is_file() else {}


def update(file, additions, without=()):
    """A case replaces its namesake. Figures from two devices or two kinds of run never mix."""
    data = {backend: run for backend, run in read(file).items() if backend not in without}
    for addition in additions:
        for backend, new in addition.items():
            old = data.get(backend, {})
            if any(old.get(key) != new[key] for key in ("renderer", "has_peers")):
                old = {}
            data[backend] = old | new | {"cases": old.get("cases", {}) | new.get("cases", {})}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(_in_lines(data, depth=3) + "\n")


def _in_lines(value, depth):
    if not (depth and isinstance(value, dict)):
        return json.dumps(value, separators=(",", ":"))
    lines = (f"{json.dumps(key)}:{_in_lines(item, depth - 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + "\n}"

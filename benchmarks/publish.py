"""Writes the figures of docs/performance.md, its chart and the README from results.json.

python benchmarks/publish.py [--fresh] [DIR/results.json ...]
"""

import argparse
import html
import json
import math
import statistics
import sys
from pathlib import Path

import results
from suite import report
from suite.report import figure

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "benchmarks" / "results.json"
BACKENDS = {"webgpu": "WebGPU", "webgl": "WebGL2"}
# A row is a case whose name starts so: a headline case if there is one, and the plainest.
SHOWN = (
    "ResNet-18, batch 1",
    "ResNet-18, batch 16",
    "MiniLM-L6, 1x",
    "MiniLM-L6, 32x",
    "Training step, 3 convolutions",
    "Training step, transformer",
    "Page to first result",
    "File to first result, ResNet-18",
    "Matmul 1024x1024x1024",
    "Matmul 4096x4096x4096",
    "Matmul 1x4096x4096",
    "Conv 3x3, 8x56x56x64 to 64",
    "Depthwise conv",
    "Filter gradient of conv 3x3",
    "Attention",
    "Softmax",
    "Layer norm",
    "Sum of 4096x4096 over the last axis",
    "Cumsum",
    "Transpose 4096x4096",
    "Clip",
    "GELU",
    "Sort 1048576",
    "ScatterNd",
    "FFT 256x4096",
    "linalg.solve",
)
IN_README = ("ResNet-18", "MiniLM", "Matmul 1024", "Conv 3x3", "Attention", "Softmax", "GELU")
MISSES = {
    "fault": "Faults",
    "speed": "Times faster, where that is under 1 or under the target",
    "limit": "Share of the arithmetic limit",
    "memory": f"Times the most frugal peer's memory, where that is over {report.MOST_MEMORY}",
}
_WORST_NAMED = 8
_LABELS, _DECADE, _ROW = 330, 130, 20


def shown(run):
    timed = (item for item in run["cases"].items() if "pykernels" in item[1]["ms"])
    cases = dict(sorted(timed, key=lambda item: (not item[1].get("is_headline"), len(item[0]))))
    names = (next((name for name in cases if name.startswith(start)), None) for start in SHOWN)
    return {name: cases[name] for name in names if name}


def table(titles, rows, alignment):
    return "\n".join(
        [f"| {' | '.join(titles)} |", alignment, *(f"| {' | '.join(row)} |" for row in rows)]
    )


def row(name, case):
    ms, ratio, sizes = case["ms"], report.speedup(case), case.get("MB", {})
    peer = report.fastest_peer(case)
    spread = " ({} to {})".format(*map(figure, case["range"])) if "range" in case else ""
    frugal = min((size for who, size in sizes.items() if who != "pykernels"), default=None)
    return [
        name,
        figure(ms["pykernels"]),
        f"{peer} {figure(ms[peer])}" if peer else "",
        f"**{figure(ratio)}**{spread}" if ratio else "",
        f"{case['of_limit']:.0%}" if case.get("of_limit", 0) >= 0.01 else "",
        " / ".join(figure(size) for size in (sizes.get("pykernels"), frugal) if size),
    ]


def summary(run):
    ratios = [ratio for case in run["cases"].values() if (ratio := report.speedup(case))]
    return (
        f"Of {len(ratios)} cases with a peer, pykernels is the fastest in "
        f"{sum(ratio >= 1 for ratio in ratios)}; the median is {figure(statistics.median(ratios))} "
        "times faster."
    )


def backend_section(run):
    titles = "Case", "pykernels, ms", "Fastest peer, ms", "Times faster", "Of limit", "Peak MB"
    rates = report.rates(run["limits"]) if "limits" in run else ""
    parts = [
        f"On `{run['renderer']}`. {rates}".strip() + f"\n{summary(run)}",
        table(titles, [row(*item) for item in shown(run).items()], "|---|--:|---|--:|--:|--:|"),
    ]
    parts.append("crossover" in run and report.crossover_table(run["crossover"]))
    return "\n\n".join(filter(None, parts))


def side_by_side(data, title, label, cell):
    """A row for each case that has a label, and a column for each back end."""
    runs = [data[backend]["cases"] for backend in BACKENDS]
    rows = [
        [text, *(cell(run[name]) if name in run else "" for run in runs)]
        for name, case in runs[0].items()
        if (text := label(name, case))
    ]
    return table([title, *BACKENDS.values()], rows, "|---|--:|--:|")


def doubles(data):
    def cell(case):
        ms = case["ms"]
        return f"{figure(ms['pykernels'])} ms, **{figure(ms['NumPy'] / ms['pykernels'])}**"

    def label(name, case):
        return name.startswith("Float64") and "NumPy" in case["ms"] and name

    return side_by_side(data, "Time, and times faster than NumPy", label, cell)


def multiples(data):
    def label(name, case):
        return "yardstick" in case and f"{name}, over {case['yardstick']}"

    return side_by_side(data, "Time", label, lambda case: figure(report.multiple(case)))


def losses(data):
    """The headline cases, and the worst of the rest."""
    lines = []
    for backend, title in BACKENDS.items():
        cases = data[backend]["cases"]
        missed = {name: report.misses(case) for name, case in cases.items()}
        for kind, meaning in MISSES.items():
            names = [name for name in cases if kind in missed[name]]
            first = [name for name in names if kind != "memory" and cases[name].get("is_headline")]
            rest = [name for name in names if name not in first]
            if kind != "fault":
                rest.sort(key=lambda name: float(missed[name][kind]), reverse=kind == "memory")
            named = [
                f"{name.replace(', a million elements', '')} ({missed[name][kind]})"
                for name in first + rest[:_WORST_NAMED]
            ]
            if others := rest[_WORST_NAMED:]:
                middle = missed[others[len(others) // 2]][kind]
                named.append(f"and {len(others)} more, with a median of {middle}")
            if named:
                lines.append(f"- **{title}. {meaning}:** {'; '.join(named)}.")
    return "\n".join(lines) or "Every case meets its target."


def readme_table(data):
    def cells(run, start):
        name = next((name for name in shown(run) if name.startswith(start)), None)
        if name is None:
            return None, ""
        ratio, ms = report.speedup(run["cases"][name]), run["cases"][name]["ms"]["pykernels"]
        return name, f"{figure(ms)} ms" + (f", **{figure(ratio)}×**" if ratio else "")  # noqa: RUF001

    rows = []
    for start in IN_README:
        (name, first), (other, second) = (cells(data[backend], start) for backend in BACKENDS)
        if name:
            rows.append([name, first, second * (other == name)])
    totals = [f"- {title}: {summary(data[backend])}" for backend, title in BACKENDS.items()]
    return table(["", *BACKENDS.values()], rows, "|---|--:|--:|") + "\n\n" + "\n".join(totals)


def chart(run):
    bars = [(name, ratio) for name, case in shown(run).items() if (ratio := report.speedup(case))]
    height, origin = _ROW * (len(bars) + 3), _LABELS + _DECADE
    title = "Times faster than the fastest peer, on WebGPU"
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{origin}" y="20" font-weight="bold">{title}</text>',
    ]
    for tick in (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100):
        x = origin + round(_DECADE * math.log10(tick))
        parts.append(f'<path d="M{x} 30V{height - 24}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{tick}</text>')
    for place, (name, ratio) in enumerate(sorted(bars, key=lambda bar: -bar[1])):
        y, length = 44 + place * _ROW, round(_DECADE * math.log10(min(max(ratio, 0.11), 100)))
        colour = "#3b6fd4" if ratio >= 1 else "#c8452f"
        parts += [
            f'<text x="{_LABELS}" y="{y + 4}" text-anchor="end">{html.escape(name)}</text>',
            f'<path d="M{origin} {y}h{length}" stroke="{colour}" stroke-width="13"/>',
            f'<text x="{origin + max(length, 0) + 5}" y="{y + 4}">{figure(ratio)}</text>',
        ]
    size = f'width="{origin + 2 * _DECADE + 50}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def filled(page, sections):
    text = page.read_text("utf-8")
    for name, section in sections.items():
        marker = f"<!-- {name} -->"
        before, _, after = text.split(marker)
        text = f"{before}{marker}\n{section}\n\n{marker}{after}"
    return text


def generated():
    """The text that each file should have."""
    data, page, readme = results.read(DATA), ROOT / "docs" / "performance.md", ROOT / "README.md"
    sections = {backend: backend_section(data[backend]) for backend in BACKENDS}
    others = {"doubles": doubles(data), "multiples": multiples(data), "losses": losses(data)}
    return {
        page: filled(page, sections | others),
        page.with_suffix(".svg"): chart(data["webgpu"]),
        readme: filled(readme, {"speed": readme_table(data)}),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="results to add to the data first")
    parser.add_argument("--fresh", action="store_true", help="drop their back ends' older cases")
    options = parser.parse_args()
    additions = [json.loads(file.read_text()) for file in options.runs]
    for run in (run for addition in additions for run in addition.values()):
        if not run["has_peers"] or report.is_software(run["renderer"]):
            sys.exit("only a run with the peers, on a real GPU, can be published")
    results.update(DATA, additions, set().union(*additions) if options.fresh else ())
    for file, text in generated().items():
        file.write_text(text, "utf-8")


if __name__ == "__main__":
    main()

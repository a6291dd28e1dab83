"""Puts the benchmark's output into docs/performance.md, and draws its chart.

python benchmarks/run.py > gpu.md; python benchmarks/publish.py gpu gpu.md
"""

import argparse
import html
import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
# Each bar is the first case whose name starts so.
CHARTED = (
    "Matmul 1024",
    "Matmul 2048",
    "Matmul 12x",
    "Conv 3x3",
    "Conv 1x1",
    "Depthwise",
    "Max pool",
    "Sum of 2048x2048 over the first",
    "Sum of 2048x2048 over the last",
    "Softmax",
    "Layer norm",
    "Cumsum",
    "Top ",
    "Sort",
    "FFT",
    "ScatterNd",
    "Attention",
    "Stencil",
    "GELU",
    "LRN",
    "Mirror pad",
    "Clip",
    "ResNet",
)
_LABELS, _DECADE, _ROW = 330, 110, 22


def chart(table):
    speedups = re.findall(r"^\| ([^|]+) \|[^*\n]*\*\*([\d.]+)\*\*", table, re.MULTILINE)
    bars = [next((bar for bar in speedups if bar[0].startswith(name)), None) for name in CHARTED]
    bars = sorted(((name, float(value)) for name, value in filter(None, bars)), key=lambda b: -b[1])
    height, origin = _ROW * (len(bars) + 3), _LABELS + _DECADE // 3
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{origin}" y="20" font-weight="bold">Times faster than TensorFlow.js</text>',
    ]
    for power in range(4):
        x = origin + power * _DECADE
        parts.append(f'<path d="M{x} 30V{height - 24}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{10**power}</text>')
    for row, (name, speedup) in enumerate(bars):
        y, length = 44 + row * _ROW, round(_DECADE * math.log10(speedup))
        colour = "#3b6fd4" if speedup >= 1 else "#c8452f"
        parts += [
            f'<text x="{_LABELS}" y="{y + 4}" text-anchor="end">{html.escape(name)}</text>',
            f'<path d="M{origin} {y}h{length}" stroke="{colour}" stroke-width="14"/>',
            f'<text x="{origin + max(length, 0) + 5}" y="{y + 4}">{speedup:g}</text>',
        ]
    size = f'width="{origin + 4 * _DECADE}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=["webgpu", "gpu", "software"])
    parser.add_argument("table", type=Path)
    options = parser.parse_args()
    table, page = options.table.read_text().strip(), DOCS / "performance.md"
    marker = f"<!-- {options.section} -->"
    before, _, after = page.read_text().split(marker)
    page.write_text(f"{before}{marker}\n{table}\n\n{marker}{after}")
    if options.section == "gpu":
        (DOCS / "performance.svg").write_text(chart(table))


if __name__ == "__main__":
    main()

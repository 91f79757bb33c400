"""Draws docs/speed.png from the first table of docs/speed.md: `python -m benchmarks.plot`."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"
ROW = re.compile(r"^\| ([^|]+) \| [\d,.]+ \| [^|]+ \| ([\d.]+)× \| (\d+)× \|$", re.MULTILINE)


def main():
    rows = ROW.findall((DOCS / "speed.md").read_text(encoding="utf-8"))[::-1]
    tasks, ratios, goals = ([kind(row[at]) for row in rows] for at, kind in enumerate((str, float, float)))
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(tasks, ratios, color="#3b76af", height=0.6)
    axes.bar_label(bars, fmt="{:g}×", padding=-36, color="white")
    axes.scatter(goals, tasks, marker="|", s=250, color="black", label="goal", zorder=3)
    axes.set(xscale="log", xlim=(0.5, 100), xlabel="Times the speed of the fastest peer")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right", frameon=False)
    figure.savefig(DOCS / "speed.png", dpi=100)


if __name__ == "__main__":
    main()

"""A bar chart of ratios, as SVG."""

import math
from collections.abc import Mapping
from html import escape

LEFT, TOP, ROW, WIDTH = 50, 50, 18, 560
COLOURS = ["#1f77b4", "#ff9f40"]


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{escape(words)}</text>'


def bar_chart(title: str, series: Mapping[str, Mapping[str, float]]) -> str:
    """Each series has a ratio for every name. Bars start at 1, on a scale of logs."""
    names = list(next(iter(series.values())))
    ratios = [ratio for each in series.values() for ratio in each.values()]
    least = math.floor(math.log2(min(1, *ratios)))
    most = math.floor(math.log2(max(1, *ratios))) + 1

    def x_of(ratio: float) -> float:
        return LEFT + WIDTH * (math.log2(ratio) - least) / (most - least)

    bottom = TOP + len(names) * len(series) * ROW
    parts = [text(LEFT, 18, title, 'font-weight="bold"')]
    for tick in (2.0**power for power in range(least, most + 1)):
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(text(x_of(tick), bottom + 16, f"{tick:g}", 'text-anchor="middle"'))
    for number, (label, each) in enumerate(series.items()):
        fill = f'fill="{COLOURS[number % len(COLOURS)]}"'
        parts.append(text(LEFT + 140 * number, 38, f"■ {label}", fill))
        for place, name in enumerate(names):
            y = TOP + (place * len(series) + number) * ROW
            start, end = sorted([x_of(1), x_of(each[name])])
            size = f'width="{end - start:.0f}" height="{ROW - 4}"'
            parts.append(f'<rect x="{start:.0f}" y="{y}" {size} {fill}/>')
            parts.append(text(end + 4, y + 11, f"{each[name]:.1f}"))
            if number == 0:
                parts.append(text(LEFT - 8, y + 11, name, 'text-anchor="end"'))
    size = f'width="{LEFT + WIDTH + 50}" height="{bottom + 26}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif"'
    paper = f'<rect {size} fill="white"/>'
    return "\n".join([f'{head} font-size="12">', paper, *parts, "</svg>\n"])

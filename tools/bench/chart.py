"""Draws compile time against run cost as SVG, one panel to a target."""

import math
from collections.abc import Iterator

WIDTH, HEIGHT = 340, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 320, 44, 250
Points = dict[tuple[str, int], tuple[float, float]]
COLORS = {"irc": "#c2410c", "llc": "#1d4ed8"}


def label(x: float, y: float, words: str, anchor: str = "middle", fill: str = "#333") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}">{words}</text>'


def rule(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="#ddd"/>'


def panel(title: str, points: Points, decades: range) -> Iterator[str]:
    """`points` maps (tool, level) to (seconds, cost). Time has a log scale over `decades`, and cost starts at 0."""
    highest = max(cost for _, cost in points.values()) * 1.1
    magnitude = 10 ** math.floor(math.log10(highest / 5))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor * 5 >= highest)
    steps = math.ceil(highest / step)

    def x(seconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(seconds) - decades[0]) / (len(decades) - 1)

    def y(cost: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * cost / (step * steps)

    yield label(WIDTH / 2, 24, title)
    yield label((LEFT + RIGHT) / 2, BOTTOM + 36, "seconds to compile on one core (geometric mean)")
    for seconds in (10.0**decade for decade in decades):
        yield rule(x(seconds), TOP, x(seconds), BOTTOM) + label(x(seconds), BOTTOM + 16, f"{seconds:g}")
    for cost in (step * index for index in range(steps + 1)):
        yield rule(LEFT, y(cost), RIGHT, y(cost)) + label(LEFT - 6, y(cost) + 4, f"{cost:g}", "end")
    for (tool, level), (seconds, cost) in points.items():
        yield f'<circle cx="{x(seconds):.1f}" cy="{y(cost):.1f}" r="5" fill="{COLORS[tool]}"/>'
        yield label(x(seconds), y(cost) - 10, f"{tool} -O{level}", fill=COLORS[tool])


def draw(panels: dict[str, Points]) -> str:
    powers = [math.log10(seconds) for points in panels.values() for seconds, _ in points.values()]
    decades = range(math.floor(min(powers)), math.floor(max(powers)) + 2)
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{HEIGHT}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    for index, (title, points) in enumerate(panels.items()):
        lines += [f'<g transform="translate({WIDTH * index})">', *panel(title, points, decades), "</g>"]
    return "\n".join([*lines, "</svg>\n"])

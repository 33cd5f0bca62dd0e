"""Small drawings: a measure against its bounds, and the examples against chance."""

from __future__ import annotations

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.wording import counted, figure
from unwritten.report.markup import Html, tag
from unwritten.report.measures import Spread
from unwritten.theory import Evidence

_WIDTH, _FLOOR, _HEIGHT, _MOST_BARS = 124, 32, 46, 24
_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "<": "<", ">": ">"}


def _short(number: float) -> str:
    return figure(float(f"{number:.3g}") if number % 1 else number)


def _drawing(title: str, *parts: Html | list[Html]) -> Html:
    box = f"0 0 {_WIDTH} {_HEIGHT}"
    return tag("svg", tag("title", title), *parts, class_="plot", viewBox=box, role="img")


def histogram(spread: Spread, required: bool) -> Html:
    """What the bounds allow has a tinted ground, and values outside it are red if `required`."""
    values, limits = spread.values, [bound for _, bound in spread.bounds]
    low, high = min([values.min(), *limits]), max([values.max(), *limits])
    whole = not (values % 1).any() and not any(limit % 1 for limit in limits)
    if whole and high - low < _MOST_BARS - 2:
        spare = 1.5 + max(4 - (high - low), 0) // 2
        edges = np.arange(low - spare, high + spare + 0.5)
    elif whole and limits:
        # No bar may straddle the bound.
        step = (high - low) // (_MOST_BARS - 3) + 1
        wall = limits[0] + (0.5 if spread.bounds[0][0] in ("<=", ">") else -0.5)
        edges = wall + step * np.arange((low - wall) // step - 1, (high - wall) // step + 3)
    else:
        spare = (high - low) / 12 or abs(high) or 1
        edges = np.linspace(low - spare, high + spare, _MOST_BARS + 1)
        whole = False

    def x(value: float | Array) -> Array:
        return np.asarray((np.clip(value, edges[0], edges[-1]) - edges[0]) / np.ptp(edges) * _WIDTH)

    left, right, marks = 0.0, float(_WIDTH), []
    for relation, bound in spread.bounds:
        half = whole * (0.5 if "=" in relation else -0.5)
        start, stop = float(x(bound - half)), float(x(bound + half))
        left = max(left, start) if relation in (">=", ">", "==") else left
        right = min(right, stop) if relation in ("<=", "<", "==") else right
        words = f"{_SIGNS[relation]} {'bound' if spread.relative else figure(bound)}"
        marks.append((float(x(bound)), words, "bound"))
    walls = [end for end in (left, right) if 0 < end < _WIDTH]
    ground = [tag("rect", x=left, width=max(right - left, 0), height=_FLOOR, class_="allowed")]
    ground += [tag("path", d=f"M{end:.1f} 0V{_FLOOR}", class_="wall") for end in walls]
    sign = "+" * spread.relative
    ends = dict.fromkeys((float(values.min()), float(values.max())))
    marks += [(float(x(end)), (sign if end > 0 else "") + _short(end), "") for end in ends]
    inside = spread.within(values)
    title = f"{counted(len(values), 'value')} from {_short(min(ends))} to {_short(max(ends))}"
    title += ", each less its own bound" * spread.relative
    return _drawing(title, ground, _bars(values, inside, edges, required), _labels(marks))


def _bars(values: Array, inside: Array, edges: Array, required: bool) -> list[Html]:
    kept, broken = (np.histogram(values[part], edges)[0] for part in (inside, ~inside))
    step, tallest = _WIDTH / len(kept), (kept + broken).max()
    bars = [tag("path", d=f"M0 {_FLOOR}H{_WIDTH}", class_="floor")]
    outside = "broken" if required else "outside"
    for style, own, counts in (("kept", kept, kept + broken), (outside, broken, broken)):
        for k in np.flatnonzero(own).tolist():
            height = max(float(counts[k] / tallest) * (_FLOOR - 4), 2.5)
            box = {"x": (k + 0.14) * step, "y": _FLOOR - height, "width": step * 0.72}
            bars.append(tag("rect", **box, height=height, rx=1, class_=style))
    return bars


def _labels(marks: list[tuple[float, str, str]]) -> list[Html]:
    """Each label, unless it would cover an earlier one."""
    placed: list[tuple[float, float]] = []
    labels = []
    for centre, words, style in marks:
        half = 2.9 * len(words) + 1
        centre = min(max(centre, half), _WIDTH - half)
        for other, reach in placed if style else ():
            if abs(centre - other) < half + reach:
                centre = other + (half + reach + 1) * (1 if centre >= other else -1)
        if all(abs(centre - other) >= half + reach for other, reach in placed):
            placed.append((centre, half))
            labels.append(tag("text", words, x=centre, y=_HEIGHT - 3, class_=style or None))
    return labels


def against_chance(evidence: Evidence) -> Html | None:
    """How often a rule is broken in the examples, and how often chance would break it."""
    if evidence.chance is None:
        return None
    rows, most = [], max(evidence.chance, evidence.broken, 1)
    for y, words, count in ((8, "past", evidence.broken), (26, "chance", evidence.chance)):
        width = max(count / most * 52, 1.5)
        shown = "< 1" if 0 < count < 1 else f"{count:,.0f}"
        rows += [
            tag("text", words, x=36, y=y + 9, class_="end"),
            tag("rect", x=41, y=y, width=width, height=11, rx=1.5, class_=words),
            tag("text", shown, x=45 + width, y=y + 9, class_="start"),
        ]
    return _drawing(
        "Places where it is broken in the examples that it came from, and by chance", rows
    )

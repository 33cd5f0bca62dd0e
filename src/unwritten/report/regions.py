"""What a model of records accepts, drawn under its rows for the columns that matter most."""

from __future__ import annotations

import struct
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Variable
from unwritten.evaluation.verdicts import Verdicts
from unwritten.language.nodes import Among, Compare, Logic
from unwritten.language.trees import descendants, symbols_in
from unwritten.report.grids import clipped
from unwritten.report.markup import Html, tag
from unwritten.theory import Theory

_MOST_PLOTS = 6
_SIDE, _LEFT, _BELOW = 240, 38, 34
_WORK = 1_500_000
"""How many cell values are tried for one plot."""
_SHADE = (38, 166, 154)


def telling_pairs(theory: Theory, instance: Instance) -> list[tuple[Variable, Variable]]:
    """Columns that one comparison or one term joins come first, and weighty terms before others."""
    columns = {v.name: v for v in instance.variables if not v.shape}
    pairs: dict[tuple[str, ...], float] = defaultdict(float)
    sentences = [(abs(p.weight), p.term) for p in theory.preferences]
    for weight, sentence in sentences + [(1, rule.formula) for rule in theory.rules]:
        for node in descendants(sentence):
            if isinstance(node, Compare | Among | Logic):
                names = [name for name in columns if name in symbols_in(node)][:12]
                for pair in combinations(names, 2):
                    numeric = sum(columns[name].real for name in pair)
                    pairs[pair] += weight * (1 + numeric) / len(names) ** 2
    used = frozenset[str]().union(*(symbols_in(sentence) for _, sentence in sentences))
    paired = {name for pair in pairs for name in pair}
    alone = [name for name in columns if name in used - paired]
    others = [name for name in sorted(columns, key=lambda n: n not in used) if name not in alone]
    spare = zip(alone[::2], [*alone[1::2], *others, *alone], strict=False)
    chosen = [*sorted(pairs, key=lambda pair: -pairs[pair]), *spare]
    return [(columns[a], columns[b]) for a, b in chosen if a != b][:_MOST_PLOTS]


class _Scale:
    """One column along one side of a plot, over the values that the rows have."""

    def __init__(self, variable: Variable, values: Array) -> None:
        self.variable, self.low, self.high = variable, float(values.min()), float(values.max())
        self.stepped = not (values % 1).any() and self.high - self.low < 24
        spare = 0.5 if self.stepped else (self.high - self.low) / 30 or 0.5
        self.start, self.length = self.low - spare, self.high - self.low + 2 * spare
        self.whole = self.stepped or not variable.real

    def place(self, values: Array) -> Array:
        return np.asarray((values - self.start) / self.length * _SIDE)

    def samples(self, count: int) -> tuple[Array, Array]:
        """The distinct values at `count` even steps, and which of them each step has."""
        values = self.start + (np.arange(count) + 0.5) / count * self.length
        values = np.clip(values.round() if self.whole else values, self.low, self.high)
        distinct, which = np.unique(values, return_inverse=True)
        return distinct, which

    def ticks(self) -> Iterator[tuple[float, str]]:
        if self.stepped:
            values = np.arange(self.low, self.high + 1, (self.high - self.low) // 7 + 1)
        else:
            unit = 10 ** np.floor(np.log10(self.length / 4))
            step = next(unit * k for k in (1, 2, 5, 10) if self.length / (unit * k) < 5.5)
            values = np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) * step
        labels = self.variable.labels
        for value in values.tolist():
            words = clipped(labels[int(value)], 7) if labels else f"{round(value, 12) + 0:.6g}"
            yield float(self.place(value)), words


def region(
    theory: Theory,
    instance: Instance,
    pair: tuple[Variable, Variable],
    rows: Array,
    drawn: Array,
    good: Array,
) -> Html:
    """`drawn` are those of the `rows` that get a dot. The dots are tiles, in that order."""
    cells = [instance.offsets[variable.name] for variable in pair]
    across, up = scales = [_Scale(v, rows[cell]) for v, cell in zip(pair, cells, strict=True)]
    shake = np.random.default_rng(0).uniform(-0.33, 0.33, (2, len(good)))
    xs, ys = (
        s.place(drawn[c] + s.stepped * d) for s, c, d in zip(scales, cells, shake, strict=True)
    )
    dots = (
        tag("circle", cx=x, cy=_SIDE - y, r=2.2, class_=f"t {'good' if fine else 'bad'}")
        for x, y, fine in zip(xs.tolist(), ys.tolist(), good.tolist(), strict=True)
    )
    picture = _png(_accepted(theory, instance, scales, rows))
    turned = "rotate(-90)"
    return tag(
        "svg",
        tag("title", f"{pair[1].name} against {pair[0].name}"),
        tag("image", href=picture, width=_SIDE, height=_SIDE, preserveAspectRatio="none"),
        tag("rect", width=_SIDE, height=_SIDE, class_="frame"),
        [tag("text", words, x=x, y=_SIDE + 13) for x, words in across.ticks()],
        [tag("text", words, x=y - _SIDE, y=-6, transform=turned) for y, words in up.ticks()],
        tag("text", clipped(pair[0].name, 40), x=_SIDE / 2, y=_SIDE + 29, class_="name"),
        tag(
            "text", clipped(pair[1].name, 40), x=-_SIDE / 2, y=-22, transform=turned, class_="name"
        ),
        dots,
        class_="region",
        viewBox=f"{-_LEFT} -4 {_SIDE + _LEFT + 10} {_SIDE + _BELOW + 4}",
        role="img",
    )


def _accepted(theory: Theory, instance: Instance, scales: list[_Scale], rows: Array) -> Array:
    """For each point of the plot, the share of rows that would be valid if moved there."""
    sentences = [*(p.term for p in theory.preferences), *(r.formula for r in theory.rules)]
    others = frozenset[str]().union(*map(symbols_in, sentences)) - {s.variable.name for s in scales}
    count = 80 if others else _SIDE
    count = min(count, int((_WORK / instance.size) ** 0.5))
    (xs, across), (ys, up) = (scale.samples(count) for scale in scales)
    points = len(xs) * len(ys)
    tried = int(np.clip(_WORK // (points * instance.size), 1, 60)) if others else 1
    chosen = np.random.default_rng(0).permutation(rows.shape[1])[:tried]
    values = np.repeat(rows[:, chosen], points, axis=1)
    for scale, moved in zip(scales, np.meshgrid(xs, ys), strict=True):
        values[instance.offsets[scale.variable.name]] = np.tile(moved.ravel(), len(chosen))
    valid = Verdicts(theory, instance, Examples(values)).valid
    return np.asarray(valid.reshape(-1, len(ys), len(xs)).mean(axis=0)[up[::-1]][:, across])


def _png(shares: Array) -> str:
    """One colour, whose opacity follows the shares."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    # Each line opens with a 0, which says that it is not filtered.
    lines = np.pad((shares * 63).round().astype(np.uint8), ((0, 0), (1, 0)))
    chunks = (
        chunk(b"IHDR", struct.pack(">IIBBBBB", shares.shape[1], shares.shape[0], 8, 3, 0, 0, 0)),
        chunk(b"PLTE", bytes(_SHADE) * 64),
        chunk(b"tRNS", bytes(level * 3 // 2 for level in range(64))),
        chunk(b"IDAT", zlib.compress(lines.tobytes())),
        chunk(b"IEND", b""),
    )
    return "data:image/png;base64," + b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(chunks)).decode()

"""One name for each person, team or code however it is typed, and names that look mistyped."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from unwritten.formats.sheets.words import plain
from unwritten.formats.tables import Cell, key_of, text_of

_MOST_COMPARED = 20_000
_STEADY_USES, _STEADY_SHARE = 8, 0.1
_CAREFUL = 0.95


class Spellings:
    """The names in some cells. Each is spelled as `known` has it, or else as most cells do.

    Among `codes`, two that differ only in case are two if both are in steady use, as `M` and `m`.
    """

    def __init__(
        self,
        cells: Iterable[Cell],
        aliases: Mapping[str, str],
        known: Iterable[str] = (),
        codes: bool = False,
    ) -> None:
        self._aliases = {key_of(alias): name for alias, name in aliases.items()}
        texts: dict[str, Counter[str]] = {}
        for cell, times in Counter(cells).items():
            text = self._aliases.get(key_of(cell), text_of(cell))
            texts.setdefault(_name_key(text), Counter())[text] += times
        usual = {key: spelled.most_common(1)[0][0] for key, spelled in texts.items()}
        known = tuple(known)
        self._spelled = usual | {_name_key(name): name for name in reversed(known)}
        self._exact = set(known) if known or not codes else _told_by_case(texts.values())
        self.uses = Counter[str]()
        for spelled in texts.values():
            for text, times in spelled.items():
                self.uses[self[text]] += times
        self.names = tuple(self.uses)
        """In the order of their first use."""

    def __getitem__(self, cell: Cell) -> str:
        text = self._aliases.get(key_of(cell), text_of(cell))
        return text if text in self._exact else self._spelled.get(_name_key(text), text)


def _name_key(name: str) -> str:
    """A full stop after a word makes no other word. After a short code, it may."""
    key = key_of(name)
    return key.removesuffix(".") if len(key) > 4 else key


def _told_by_case(codes: Iterable[Counter[str]]) -> set[str]:
    """The spellings of short codes that are too common to be slips.

    Whoever means something by case is careful with it, so some other code is spelled one way.
    """
    cased = [
        c for c in codes if c.total() >= _STEADY_USES and any(t.upper() != t.lower() for t in c)
    ]
    careful = len(cased) == 1 or any(max(c.values()) >= _CAREFUL * c.total() for c in cased)
    found: set[str] = set()
    if not careful:
        return found
    for spelled in cased:
        enough = max(_STEADY_USES, _STEADY_SHARE * spelled.total())
        steady = [text for text, times in spelled.items() if times >= enough and len(text) <= 3]
        found.update(steady if len(steady) > 1 else ())
    return found


def numbered(names: Iterable[str]) -> tuple[str, ...]:
    """The names made distinct: the second `Night` is `Night (2)`."""
    seen, found = Counter[str](), []
    for name in names:
        seen[key_of(name)] += 1
        found.append(name if seen[key_of(name)] == 1 else f"{name} ({seen[key_of(name)]})")
    return tuple(found)


def natural(name: str) -> list[tuple[int, str]]:
    """An order in which `N2` comes before `N10`."""
    parts = re.findall(r"([0-9]{1,9})|([^0-9]+)", plain(name))
    return [(int(number or -1), text) for number, text in parts]


def alike(one: str, other: str) -> bool:
    """Whether two names differ by a slip, as `Nurse 1` and `Nurse 2` do not."""
    from difflib import SequenceMatcher

    a, b = (re.findall(r"[^\W\d_]+|\d+", plain(name)[:60]) for name in (one, other))
    if "".join(a) == "".join(b) or sorted(a) == sorted(b):
        return True
    marks = [[t for t in tokens if t.isdigit() or len(t) == 1] for tokens in (a, b)]
    x, y = "".join(a), "".join(b)
    if marks[0] != marks[1] or min(len(x), len(y)) < 3 or abs(len(x) - len(y)) > 3:
        return False
    swapped = sorted(x) == sorted(y) and sum(map(str.__ne__, x, y)) == 2
    return swapped or SequenceMatcher(None, x, y).ratio() >= 0.8


def closest(name: str, others: Iterable[str]) -> str | None:
    return next((other for other in others if other != name and alike(name, other)), None)


def look_alikes(uses: Mapping[str, int], source: str) -> list[str]:
    """A note on each rare name that is much like a common one."""
    rare = sorted(uses, key=uses.__getitem__)[: _MOST_COMPARED // max(len(uses), 1)]
    pairs = ((n, closest(n, (o for o in uses if uses[o] >= 3 * uses[n]))) for n in rare)
    return [misspelt(name, other, source) for name, other in pairs if other]


def annotated(names: Iterable[str]) -> list[str]:
    """The names that are another of them with a remark: `Ann (till noon)`."""
    keys = {key_of(name): name for name in names}
    return [name for key, name in keys.items() if "(" in key and key.split("(")[0].strip() in keys]


def misspelt(name: str, other: str, source: str) -> str:
    return (
        f'{source}: "{name}" looks like a misspelling of "{other}". If they are one, '
        f'correct it or add --same "{name}={other}".'
    )

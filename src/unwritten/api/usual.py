"""What is usual, as users read it: the levels, what is unusual in a draft, and a comparison."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unwritten.api.results import Result, aligned, under
from unwritten.evaluation.usual.comparison import Comparison as Figures
from unwritten.evaluation.usual.comparison import Figure
from unwritten.evaluation.usual.page import Entry, Page
from unwritten.evaluation.wording import counted
from unwritten.language.printer import to_text
from unwritten.theory import Theory

_MOST_ROWS, _WIDEST_NAME = 30, 22


def levels_in_words(theory: Theory, in_full: bool) -> Iterator[str]:
    """In full, each level is followed by the sentences that it stands for."""
    page = Page(theory)

    def lines(entries: list[Entry], width: int) -> Iterator[str]:
        for entry in entries:
            number = entry.number.ljust(width) if width else entry.number.rjust(3)
            if in_full or entry.telling:
                gap = f"\n{' ' * width}" if len(number) > width > 0 else ""
                yield f"{number}{gap}  {entry.english}"
            for sentence in page.sentences(entry) if in_full else ():
                yield f"     {to_text(sentence, theory.signature)}"

    team = [*lines([*page.team()], 0), *(f"     {words}" for words in page.remarks())]
    yield from ["\n".join([page.TEAM, "", *team])] if team else []
    people = [*page.people()] if in_full else [*page.people_alike()]
    width = max((len(e.number) for e in people if len(e.number) <= _WIDEST_NAME), default=4)
    if listed := [*lines(people, width)]:
        hidden = 0 if in_full else max(len(listed) - _MOST_ROWS, 0)
        more = [f"and {hidden:,} more, which `show --all` lists"] * bool(hidden)
        yield under(f"{page.people_heading}\n", [*listed[: len(listed) - hidden], *more])


def levels_as_data(theory: Theory) -> list[dict[str, Any]]:
    page = Page(theory)
    return [{"number": e.number, "english": e.english} for e in (*page.team(), *page.people())]


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """An answer beside the past. Each figure is what it has, and what would be usual."""

    figures: Figures

    def __str__(self) -> str:
        cover, people = self.figures
        shown = dict(sorted(people.items(), key=lambda row: -_gap(row[1]))[:_MOST_ROWS])
        tables = [
            _table("cover", cover, ".1f"),
            _table("", {n: people[n] for n in people if n in shown}, ".0f"),
        ]
        hidden = len(people) - len(shown)
        rest = [
            f"The other {counted(hidden, 'person', 'people')} are closer to their past."
        ] * bool(hidden)
        return under(
            "Beside the past, with what is usual in brackets:",
            ["\n\n".join(filter(None, tables)), *rest],
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            part: {name: {k: f._asdict() for k, f in row.items()} for name, row in rows.items()}
            for part, rows in self.figures._asdict().items()
        }


def _gap(row: dict[str, Figure]) -> float:
    return max(
        (abs(found - usual) / (usual + 1) ** 0.5 for found, usual in row.values()), default=0
    )


def _table(corner: str, rows: dict[str, dict[str, Figure]], form: str) -> str:
    headings = list(dict.fromkeys(heading for row in rows.values() for heading in row))
    body = [
        [
            name,
            *(
                f"{row[h].found:{form}} ({row[h].usual:{form}})" if h in row else ""
                for h in headings
            ),
        ]
        for name, row in rows.items()
    ]
    return aligned([[corner, *headings], *body]) if body else ""

"""What is usual on the page: the levels, what is unusual in an example, and its comparison."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from unwritten.evaluation.usual.comparison import Figure, comparison
from unwritten.evaluation.usual.grid import Grid
from unwritten.evaluation.usual.page import Entry, Page
from unwritten.evaluation.usual.surprises import Surprise
from unwritten.evaluation.verdicts import Verdicts
from unwritten.report.markup import Html, joined, tag
from unwritten.report.panels import choice, more
from unwritten.theory import Theory

_MOST_ROWS = 200


def levels_markup(theory: Theory) -> Html:
    def listed(heading: str, entries: Iterable[Entry], remarks: Sequence[str] = ()) -> Html | None:
        rows = [tag("li", tag("b", e.number), e.english) for e in entries if e.telling]
        rows += [tag("li", tag("b"), remark) for remark in remarks]
        cards = tag("ul", rows[:_MOST_ROWS], class_="cards levels")
        return joined(tag("h2", heading.rstrip(":")), cards) if rows else None

    page = Page(theory)
    return joined(
        listed(page.TEAM, page.team(), page.remarks()),
        listed(page.people_heading, page.people_alike()),
    )


def surprises_markup(found: Sequence[Surprise]) -> Html:
    """Choice `uk` stands for the surprise at position k."""
    items = (
        choice(f"u{k}", tag("span", "?", class_="number"), tag("div", tag("p", surprise.english)))
        for k, surprise in enumerate(found)
    )
    return joined(tag("h2", "Unusual"), tag("ul", items, class_="violations unusual"))


def comparison_markup(verdicts: Verdicts, column: int) -> Html:
    grid = Grid.of(verdicts.instance, verdicts.examples, column)
    cover, people = comparison(verdicts.theory.levels, grid)
    tables = [
        _table(corner, rows, form)
        for corner, rows, form in (("cover", cover, ".1f"), ("", people, ".0f"))
        if rows
    ]
    heading = tag("h2", "Beside the past, with what is usual in brackets")
    return joined(
        heading, tag("div", tables, class_="comparison"), more(len(people) - _MOST_ROWS, "people")
    )


def _table(corner: str, rows: dict[str, dict[str, Figure]], form: str) -> Html:
    headings = list(dict.fromkeys(heading for row in rows.values() for heading in row))

    def cell(figure: Figure | None) -> Html:
        if figure is None:
            return tag("td")
        return tag("td", f"{figure.found:{form}} ", tag("span", f"({figure.usual:{form}})"))

    body = (
        tag("tr", tag("th", name, scope="row"), (cell(row.get(heading)) for heading in headings))
        for name, row in [*rows.items()][:_MOST_ROWS]
    )
    head = tag("tr", (tag("th", heading, scope="col") for heading in (corner, *headings)))
    return tag("table", tag("thead", head), tag("tbody", body))

"""A generated roster, written in any layout amid any clutter, reads back and can be continued."""

import datetime as dt
from dataclasses import dataclass
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import unwritten
from tests.sheets.kit import read_one, roster_of, save

NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Gum", "Holly", "Larch", "Maple", "Oak", "Pine"]
CODES = ["E L N", "D N", "M T N", "d1 d2 n1", "Early Late Night"]
TIMES = [["8-16", "14-22", "8-20"], ["07:00-15:00", "07:00-19:00", "07:30-08:15", "22:00-06:00"]]


@dataclass
class Case:
    """`roster` is what the reader must find in `rows`."""

    rng: Random
    days: list
    roster: dict

    def chance(self):
        return self.rng.random() < 0.4

    def recode(self, codes):
        for row in self.roster.values():
            row[:] = self.rng.choices([*codes, ""], k=len(row))

    def headings(self, days=None):
        forms = Random(len(self.days) + self.days[0].day).choice(
            [["%Y-%m-%d"], ["%d/%m/%Y"], ["%d %b"], ["%a %d"], ["%a", "%d"], ["%d"]]
        )
        rows = [["", *(f"{day:{form}}" for day in days or self.days)] for form in forms]
        rows[-1][0] = "Name"
        return rows

    def titled(self, rows):
        months = dict.fromkeys(f"{day:%B %Y}" for day in self.days)
        note = self.rng.choice(
            ["Staff may swap shifts", "Approved by Jan Lee", "Printed 3 May 2026"]
        )
        title = [["Ward 7, " + " - ".join(months)], [note]][:: self.rng.choice([1, -1])]
        return [*title, *[[]] * self.chance(), *rows]

    def cluttered(self, heads, body, depth=1):
        """Summary columns, count rows and a legend around a grid whose days run across."""
        codes = sorted({code for row in self.roster.values() for code in row} - {""})
        people = list(self.roster.values())
        if self.chance():
            titles = self.rng.choice([codes, range(1, len(codes) + 1)])
            lead = self.rng.choice([[], [""], ["Total"]])
            heads[-1] += [*lead, *titles]
            for row, own in zip(body[::depth], people, strict=True):
                row += [*(sum(map(bool, own)) if t else "" for t in lead), *map(own.count, codes)]
        if self.chance():
            width = max(map(len, (*heads, *body))) + 1
            for row, code in zip(body, codes, strict=False):
                row += [*[""] * (width - len(row)), code, f"means shift {code}"]
        rows = [*heads, *body]
        if self.chance() and len(body[0]) < 2 * len(self.days):
            days = list(zip(*people, strict=True))
            rows += [[]] * self.chance()
            rows += [[code, *(day.count(code) for day in days)] for code in codes]
        if self.chance():
            rows += [[], ["Key"], *([code, f"starts at {k + 6}"] for k, code in enumerate(codes))]
        return rows


def turned(rows):
    width = max(map(len, rows))
    return [
        list(r) for r in zip(*([*row, *[""] * (width - len(row))] for row in rows), strict=True)
    ]


def body_of(case):
    return [[name, *row] for name, row in case.roster.items()]


def times_of(code):
    start, end = code.split("-") if code else ("", "")
    return [start, end, (int(end[:2]) - int(start[:2])) % 24 if code else ""]


def across(case):
    return case.cluttered(case.headings(), body_of(case))


def down(case):
    heads = case.headings()
    heads[-1][0] = "Date"
    rows = turned([*heads, *body_of(case)])
    if case.chance():
        codes = sorted({code for row in case.roster.values() for code in row} - {""})
        for row, cells in zip(
            rows, [["Key", ""], *([c, f"shift {c}"] for c in codes)], strict=False
        ):
            row += ["", *cells]
    return rows


def blocks(case):
    size, rows = case.rng.choice([7, 14]), []
    for k in range(0, len(case.days), size):
        rows += case.headings(case.days[k : k + size])
        rows += [[name, *row[k : k + size]] for name, row in case.roster.items()]
        rows += [[]] * (len(case.roster) % 2)
    return rows


def two_cases(case):
    case.recode(["M", "m", "N"])
    return across(case)


def hours_on_a_second_line(case):
    label, body = case.rng.choice(["", "hours", "{}", "RN {}"]), []
    for name, row in case.roster.items():
        hours = [code and 6 + len(code) + ord(code[0]) % 3 for code in row]
        body += [[name, *row], [label.format(name), *hours]]
    return case.cluttered(case.headings(), body, 2)


def a_duty_on_a_second_line(case):
    body = []
    for name, row in case.roster.items():
        calls = ["C" if code and case.chance() else "" for code in row]
        body += [[name, *row], ["", *calls]]
        row[:] = [f"{code}+C" if call else code for code, call in zip(row, calls, strict=True)]
    return [*case.headings(), *body]


def from_and_to_lines(case):
    case.recode(case.rng.choice(TIMES))
    labels = ["from", "to", "hours"][: case.rng.choice([2, 3])]
    body = [
        [name * (not k), label, *(times_of(code)[k] for code in row)]
        for name, row in case.roster.items()
        for k, label in enumerate(labels)
    ]
    return [*([head[0], "", *head[1:]] for head in case.headings()), *body]


def from_and_to_columns_for_each_person(case):
    rows = from_and_to_lines(case)
    head = next(row for row in rows if row[0] == "Name")
    head[:2] = "", "Date"
    return turned(rows)


def from_and_to_columns_for_each_day(case):
    case.recode(case.rng.choice(TIMES))
    labels = ["from", "to", "hours"][: case.rng.choice([2, 3])]
    gap = [""] * (len(labels) - 1)
    heads = [[head[0], *(c for day in head[1:] for c in (day, *gap))] for head in case.headings()]
    body = [
        [name, *(cell for code in row for cell in times_of(code)[: len(labels)])]
        for name, row in case.roster.items()
    ]
    return [*heads, *[["", *labels * len(case.days)]] * case.chance(), *body]


def from_and_to_in_a_list(case):
    case.recode(times := case.rng.choice(TIMES))
    # A list cannot show a first or last day on which nobody works.
    first = next(iter(case.roster.values()))
    first[0] = first[-1] = times[0]
    duties = [
        [day, name, *times_of(row[k])]
        for k, day in enumerate(case.days)
        for name, row in case.roster.items()
        if row[k]
    ]
    order = case.rng.sample(range(5), 5)
    return [[row[c] for c in order] for row in (["Date", "Name", "From", "To", "Hours"], *duties)]


def several_names_in_a_cell(case):
    between = case.rng.choice([", ", " & ", "/", "; ", "\n", " + "])
    days = [case.rng.sample(NAMES[:6], 3) for _ in case.days]
    case.roster = dict(
        zip(["Day", "Day (2)", "Night"], map(list, zip(*days, strict=True)), strict=True)
    )
    rows = [[day, between.join(n[:2]), n[2]] for day, n in zip(case.days, days, strict=True)]
    return [["Date", "Day", "Night"], *rows]


def two_events_on_one_date(case):
    every = case.rng.choice([1, 4])
    case.days = [d for k, day in enumerate(case.days) for d in [day] * (1 + (k % every == 0))]
    hours = [10 + 8 * (k and day == case.days[k - 1]) for k, day in enumerate(case.days)]
    events = [case.rng.sample(NAMES[:6], 2) for _ in case.days]
    case.roster = dict(zip(["Sound", "Slides"], map(list, zip(*events, strict=True)), strict=True))
    rows = [[d, dt.time(h), *names] for d, h, names in zip(case.days, hours, events, strict=True)]
    if case.chance():
        words = {10: "Morning", 18: "Evening"}
        return [
            ["Date", "Service", "Sound", "Slides"],
            *([d, words[t.hour], *n] for d, t, *n in rows),
        ]
    if case.chance():
        return [["Date", "Time", "Sound", "Slides"], *rows]
    return [["Date", "Sound", "Slides"], *([dt.datetime.combine(*r[:2]), *r[2:]] for r in rows)]


LAYOUTS = [
    *(across, down, blocks, two_cases, hours_on_a_second_line, a_duty_on_a_second_line),
    *(from_and_to_lines, from_and_to_columns_for_each_person, from_and_to_columns_for_each_day),
    *(from_and_to_in_a_list, several_names_in_a_cell, two_events_on_one_date),
]


def generated(layout, seed):
    """Every third period runs across New Year."""
    rng = Random(seed)
    start = dt.date(2026, 12, rng.randint(20, 31)) + dt.timedelta(
        rng.choice([0, 1, 1]) * rng.randrange(400)
    )
    days = [start + dt.timedelta(k) for k in range(rng.choice([15, 16, 28, 29, 30, 31]))]
    case = Case(
        rng, days, {name: [""] * len(days) for name in rng.sample(NAMES, rng.randint(5, 9))}
    )
    case.recode(rng.choice(CODES).split())
    rows = layout(case)
    if layout is down or rows[0][0] != "Date" or case.chance():
        rows = case.titled(rows)
    if case.chance():
        rows = [["", *row] for row in rows]
    if rng.random() < 0.1:
        rows += [*[[]] * 1500, ["", "", "x"]]
    return case, rows


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
@settings(
    max_examples=25,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(seed=st.integers(0, 10**6), suffix=st.sampled_from([".csv", ".xlsx"]))
def test_the_same_roster_is_read_back(tmp_path, layout, seed, suffix):
    case, rows = generated(layout, seed)
    instance = read_one(save(tmp_path / f"a{suffix}", rows))
    assert roster_of(instance) == case.roster
    assert list(instance.dates) == case.days


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
@pytest.mark.parametrize("seed", range(2))
def test_an_answer_in_that_layout_reads_as_it_was_found(tmp_path, layout, seed):
    suffix = [".csv", ".xlsx"][seed % 2]
    case, rows = generated(layout, seed)
    path, out = save(tmp_path / f"a{suffix}", rows), tmp_path / f"out{suffix}"
    wishes = [{"fresh": True}, {"period": "2028-04", "people": [*case.roster, "Yew", "Box"][1:]}]
    model = unwritten.Model.blank(path)
    if layout is several_names_in_a_cell:
        wishes[1].pop("people")
    for wish in wishes[: 1 if layout is two_events_on_one_date else 2]:
        found = model.solve(path, **wish)
        found.save(out)
        written = unwritten.read(out, shifts=found.instance.variables[0].labels[1:])[-1]
        assert roster_of(written) == roster_of(found.answered)
        assert written.dates == found.instance.dates

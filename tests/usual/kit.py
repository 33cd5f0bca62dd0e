"""Rosters as dicts of rows, to and from files."""

import csv
import datetime as dt

from benchmarks.wards import days_from

APRIL = days_from(dt.date(2027, 4, 1), dt.date(2027, 4, 30))


def dates(count, first=dt.date(2027, 3, 1)):
    return [first + dt.timedelta(k) for k in range(count)]


def write(path, roster, days):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["nurse", *days], *([n, *row] for n, row in roster.items())])
    return path


def rows(found, position=0):
    grid = found[position]["shift"].tolist()
    names = found.instance.members["nurse"]
    return {n: ["" if c == "off" else c for c in row] for n, row in zip(names, grid, strict=True)}


def english(sentences):
    return [sentence["english"] for sentence in sentences]

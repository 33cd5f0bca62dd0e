"""Small files, and plain views of what was read from them."""

import csv
import datetime as dt
import io
import zipfile
from xml.sax.saxutils import escape

import openpyxl

import unwritten

MARCH = [dt.date(2027, 3, day) for day in range(1, 8)]
"""Monday to Sunday."""

WEEK = {
    "Alder": ["E", "E", "", "N", "N", "", ""],
    "Birch": ["", "L", "L", "E", "", "E", "E"],
    "Cedar": ["N", "N", "", "", "L", "L", ""],
    "Elm": ["L", "", "E", "L", "E", "", "N"],
}


def grid(roster=WEEK, days=MARCH, corner="Nurse"):
    return [[corner, *days], *([name, *codes] for name, codes in roster.items())]


def save(path, rows, **more_sheets):
    """Rows as CSV, TSV, xlsx or ods. Keywords are sheets that come first in a workbook."""
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, cells in {**more_sheets, **({"Roster": rows} if rows else {})}.items():
            sheet = book.create_sheet(name)
            for row in cells:
                sheet.append([None if cell == "" else cell for cell in row])
        book.save(path)
    elif path.suffix == ".ods":
        _save_ods(path, rows)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    return path


def _save_ods(path, rows):
    def cell(value):
        if isinstance(value, dt.date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if value == "":
            return "<table:table-cell/>"
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f'<manifest xmlns="{urn}:manifest:1.0"/>')
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Roster">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def rows_in(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def roster_of(instance):
    """For each person or role the cells, with "" for off and ? where open."""
    [variable] = instance.variables
    examples = instance.solutions
    cells = instance.tensors(examples.values[:, 0])[variable.name].astype(object)
    cells[cells == "off"] = ""
    if examples.open is not None:
        cells[examples.open.reshape(cells.shape)] = "?"
    names = instance.members[variable.axes[bool(variable.noun)]]
    return dict(zip(names, (cells.T if variable.noun else cells).tolist(), strict=True))


def weekdays_of(instance):
    weekday = instance.parameters.get("weekday")
    return weekday and [weekday.labels[day] for day in weekday.values]


def read_one(path, **options):
    [instance] = unwritten.read(path, **options)
    return instance


def season(teams, mirrored=True):
    """Rows of round, home and away by the circle method: each pair meets once at each ground."""
    seats = [*teams, None][: len(teams) + len(teams) % 2]
    fixed, circle, rounds = seats[-1], seats[:-1], len(seats) - 1
    first = []
    for r in range(rounds):
        pairs = [(circle[r], fixed)[:: 1 if r % 2 else -1]]
        for k in range(1, len(seats) // 2):
            pairs.append(
                (circle[(r + k) % rounds], circle[(r - k) % rounds])[:: 1 if k % 2 else -1]
            )
        first += [[r + 1, home, away] for home, away in pairs if home and away]
    second = [[r + rounds if mirrored else 2 * rounds + 1 - r, a, h] for r, h, a in first]
    return [["round", "home", "away"], *first, *sorted(second, key=lambda row: row[0])]


def matches_of(instance):
    teams = instance.members["team"]
    played = instance.tensors(instance.solutions.values[:, 0])["match"]
    return {(r + 1, teams[h], teams[a]) for r, h, a in zip(*played.nonzero(), strict=True)}

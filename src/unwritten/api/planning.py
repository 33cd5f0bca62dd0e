"""Which schedule `solve` is to fill in: a sheet of the file, or a new one laid out like it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from unwritten.api.options import Reading, Sources, paths_in, to_read_options
from unwritten.api.reading import Instances
from unwritten.api.results import Result
from unwritten.data.examples import NO_EXAMPLES
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.evaluation.boundary import follows
from unwritten.evaluation.outputs import outputs
from unwritten.formats import sources as readers
from unwritten.formats.files import FilePath, write_whole
from unwritten.formats.options import ReadOptions
from unwritten.theory import Theory

if TYPE_CHECKING:
    from unwritten.formats.sheets.templates import Template

Names: TypeAlias = Sequence[str] | FilePath | None
"""A list, a text with commas between the names, or a file that has them in its first column."""


def template(
    source: Sources,
    *,
    next: bool = False,
    period: str | None = None,
    people: Names = None,
    **reading: Unpack[Reading],
) -> Blank:
    """The roster in `source` for another period or other people, with `?` in every cell.

    Enter leave and wishes in it, and `solve` fills in the rest.
    """
    options = to_read_options(reading)
    made = laid_out(None, source, options, next, period, people, None)
    return Blank(made, options, paths_in(source, people, reading.get("data")))


@dataclass(frozen=True, repr=False, eq=False)
class Blank(Result):
    """A roster that is yet to be filled in."""

    template: Template
    options: ReadOptions
    inputs: tuple[FilePath, ...]

    def save(self, path: FilePath) -> Path:
        from unwritten.formats.tables import writable_path

        path = writable_path(path)
        write_whole(path, self.template.write(path.suffix), self.inputs)
        return path

    def __str__(self) -> str:
        return str(Instances((self.template.instance,), self.options))

    def to_dict(self) -> dict[str, Any]:
        return Instances((self.template.instance,), self.options).to_dict()


def laid_out(
    theory: Theory | None,
    source: Sources,
    options: ReadOptions,
    next: bool,
    period: str | None,
    people: Names,
    teams: Names,
) -> Template:
    from unwritten.formats.sheets.templates import Wish, names_in, template_for

    if source is None and not teams:
        league = theory is not None and any(len(s.axes) == 3 for s in theory.signature.variables)
        raise InputError(f"Name the file to fill in{', or the --teams of a league' * league}.")
    if source is not None and not readers.is_table(source):
        raise InputError("--next, --period, --people and --teams go with one spreadsheet.")
    wish = Wish(
        next,
        period and str(period),
        names_in(people, "--people", options.encoding),
        names_in(teams, "--teams", options.encoding),
    )
    reading = readers.with_remembered(options, theory.reading) if theory else options
    return template_for(source, wish, reading, theory)


def the_one(instances: Sequence[Instance]) -> Instance:
    """The only instance or, of a workbook's sheets, the only one with open cells."""
    unfinished = [i for i in instances if i.drafts and i.solutions.open is not None]
    if len(instances) > 1 and len(unfinished) != 1:
        listed = "; ".join(instance.source for instance in instances[:4])
        hint = " Choose one with --sheet." if instances[0].drafts else ""
        raise InputError(f"Expected one instance, and found {len(instances)}: {listed}.{hint}")
    return (unfinished or instances)[0]


def predecessors(
    theory: Theory, source: Any, sheets: Sequence[Instance], reading: Reading
) -> dict[Instance, Instance]:
    """For some sheets of one workbook, the sheet of it that ends on the day before each starts."""
    if theory.kind != "schedule" or not any(sheet.dates for sheet in sheets):
        return {}
    others = sheets
    if reading.get("sheet"):
        general = {k: v for k, v in reading.items() if k not in ("sheet", "start", "data")}
        try:
            others = readers.read(source, to_read_options(general), theory)
        except InputError:
            return {}  # The user chose a sheet, and the others need not be in order.
    found = {
        sheet: [other for other in others if other.dates and follows(sheet, other)]
        for sheet in sheets
        if sheet.dates
    }
    return {sheet: earlier[0] for sheet, earlier in found.items() if len(earlier) == 1}


def following_on(
    theory: Theory, source: Sources, after: Sources, alone: bool, reading: Reading
) -> tuple[Instance, Instance | None]:
    """The one instance to work on, and the period before it."""
    sheets = readers.read(source, to_read_options(reading), theory)
    instance = the_one(sheets)
    if after is not None or alone:
        return instance, None if after is None else period_before(theory, instance, after, reading)
    if before := predecessors(theory, source, sheets, reading).get(instance):
        note = f"It follows on from {before.source}. To take it by itself, add --alone."
        instance = replace(instance, notes=(*instance.notes, note))
    return instance, before


def posed(theory: Theory, instance: Instance) -> Instance:
    """An example with open cells is a puzzle: what it holds is given."""
    examples = instance.candidates
    if instance.drafts or examples.open is None:
        return instance
    blanks = examples.open.copy()
    for cell, example in examples.strays:
        blanks[cell, example] = False
    for name in outputs(theory).keys() & instance.named.keys():
        blanks[instance.offsets[name]] = False
    if not blanks.any():
        return instance
    if instance.given is None and len(examples) == 1:
        return replace(instance, given=examples)
    if instance.given is None and instance.origin is None:
        # Arrays have no other way to pose several puzzles.
        return replace(instance, drafts=True, solutions=NO_EXAMPLES, non_solutions=NO_EXAMPLES)
    note = (
        f"The candidates in {instance.source} have open cells, and were not used. To complete "
        'one, put it under "given".'
    )
    return replace(instance, notes=(*instance.notes, note))


def period_before(theory: Theory, instance: Instance, after: Sources, reading: Reading) -> Instance:
    """The period in `after` that comes before this one.

    This file's sheet and range do not apply there, nor its side tables, since people leave.
    """
    general = {k: v for k, v in reading.items() if k not in (*readers.PER_FILE, "data")}
    others = readers.read(after, to_read_options(general), theory)
    if not instance.drafts:
        return others[-1]
    from unwritten.formats.sheets.periods import latest_before

    return latest_before(instance, others)

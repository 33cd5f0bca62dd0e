"""From labelled records to a theory: a weighted program, its threshold and its accuracy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from unwritten import limits
from unwritten.data.instance import Instance
from unwritten.errors import InputError, TooLargeError
from unwritten.evaluation.wording import counted, listed_briefly
from unwritten.language.trees import symbols_in
from unwritten.learning.preferences.encoding import Encoding
from unwritten.learning.preferences.options import ProgramOptions
from unwritten.learning.preferences.program import Mask
from unwritten.learning.preferences.records import Records, unlabelled
from unwritten.learning.preferences.sentences import preferences_of
from unwritten.learning.preferences.structure import Fit, fit_and_measure, fit_program
from unwritten.theory import Theory

SPARE_ROWS = 0.05
"""Up to this share of the rows are left out for their gaps without asking if those matter."""
FEW = 30
"""With fewer rows of a label, finding no program says little."""
RARE = 0.15
"""With a smaller share of one label, accuracy over all rows says little."""


def learn_program(instances: Sequence[Instance], options: ProgramOptions) -> Theory:
    """The sparse program that tells the solutions of these instances from their non-solutions."""
    everything = Records.of(instances)
    where = listed_briefly([instance.source for instance in instances], 3)
    _require_both_labels(everything, f"Every labelled row of {where}")
    _require_moderate(everything, where)
    records, notes = _without_gaps(everything, options)
    _require_both_labels(records, f"Every row of {where} that has no empty cell")
    encoding = Encoding.of(records.variables, records.table)
    sample = encoding.sample(records.table, records.good)
    fit = fit_and_measure(sample, options)
    notes = [*unlabelled(instances), *notes, *records.oddities()]
    notes += _doubts(fit, sample.good, options)
    training: dict[str, Any] = {
        "examples": len(sample),
        "method": options.method,
        "accuracy": round(1 - fit.program.errors(sample) / len(sample), 6),
        "notes": notes,
    }
    if len(fit.held_out):
        training["held_out_accuracy"] = round(float(fit.right.mean()), 6)
        training["held_out_rows"] = len(fit.held_out)
    return Theory(
        everything.signature(),
        preferences=preferences_of(fit.program, encoding, sample),
        threshold=float(fit.program.threshold),
        training=training,
    )


def _doubts(fit: Fit, good: Mask, options: ProgramOptions) -> Iterator[str]:
    """What the accuracy alone would not tell."""
    rarer = bool(good.mean() < 0.5)
    rows = int((good == rarer).sum())
    if not fit.program.terms:
        capped = options.planes is not None or options.depth is not None
        yield (
            f"Nothing {'within --planes and --depth' if capped else 'in the columns'} explains the "
            "labels better than chance would, so all rows count as "
            f"{'good' if fit.program.threshold <= 0 else 'bad'}."
            + (" More rows of each label may help." if rows < FEW else "")
        )
    if not len(fit.held_out):
        yield "There are too few rows to hold some out, so the accuracy is unknown."
    elif fit.program.terms and rows < RARE * len(good):
        caught = fit.right[fit.held_out == rarer]
        yield (
            f"Only {rows:,} of {len(good):,} rows are {'good' if rarer else 'bad'}, which flatters "
            f"the accuracy. The fit was right on {caught.sum():,} of the {len(caught):,} that were "
            "held out."
        )


def _require_both_labels(records: Records, subject: str) -> None:
    if records.good.all() or not records.good.any():
        verdict = "good" if records.good.any() else "bad"
        raise InputError(f"{subject} is {verdict}. Learning needs both good and bad rows.")


def _require_moderate(records: Records, where: str) -> None:
    for row, column in np.argwhere(np.abs(records.table) > limits.RECORD_MAGNITUDE)[:1]:
        raise TooLargeError(
            f"{where}, {records.names[row]}: {records.variables[column].name} is "
            f"{records.table[row, column]:g}, and numbers may reach {limits.RECORD_MAGNITUDE:g}. "
            "If it stands for an unknown value, enter ?."
        )


def _without_gaps(records: Records, options: ProgramOptions) -> tuple[Records, list[str]]:
    """The complete rows. A column with many gaps goes instead of its rows, unless it matters."""
    gaps, notes = records.gaps, []
    columns: Mask = np.asarray(~gaps.all(axis=0))
    holed: Mask = np.asarray(gaps.any(axis=0))
    if gaps[:, columns].any(axis=1).mean() > SPARE_ROWS:
        stated = records.take(np.ones(len(gaps), dtype=bool), columns)
        columns[columns] = ~stated.gaps.any(axis=0) | _telling(stated, options)
    if not columns.all():
        names = records.columns_called(~columns)
        notes.append(f"Left out, as having empty cells and no bearing on the label: {names}.")
    rows: Mask = np.asarray(~gaps[:, columns].any(axis=1))
    if not rows.any() or not columns.any():
        raise InputError(
            f"Too many cells are empty to learn from, in {records.columns_called(holed)}. "
            "Fill them in, or leave out a column with --ignore."
        )
    if not rows.all():
        names = records.rows_called(~rows)
        notes.append(
            f"Left out {counted(int((~rows).sum()), 'row')} with an empty or open cell in "
            f"{records.columns_called(holed & columns)}: {names}."
        )
    return records.take(rows, columns), notes


def _telling(records: Records, options: ProgramOptions) -> Mask:
    """The columns that a program uses once each gap holds a value drawn from its column."""
    random, filled = np.random.default_rng(options.seed), replace(records, table=records.table + 0)
    for values, gaps in zip(filled.table.T, records.gaps.T, strict=True):
        values[gaps] = random.choice(values[~gaps], gaps.sum())
    encoding = Encoding.of(filled.variables, filled.table)
    sample = encoding.sample(filled.table, filled.good)
    preferences = preferences_of(fit_program(sample, options), encoding, sample)
    used = {name for preference in preferences for name in symbols_in(preference.term)}
    return np.array([variable.name in used for variable in records.variables], dtype=bool)

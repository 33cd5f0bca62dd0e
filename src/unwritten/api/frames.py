"""Answers as pandas DataFrames."""

from __future__ import annotations

from typing import Any

import numpy as np

from unwritten.api.drawing import is_listing
from unwritten.data.arrays import Array
from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.formats.records.origin import RecordsOrigin


def records_frame(origin: RecordsOrigin, answers: Examples) -> Any:
    """The table with one round of answers in it. A DataFrame keeps its index and other columns."""
    import pandas as pd

    layout, rows = origin.layout, origin.filled(answers)
    columns: dict[int, list[Any]] = {
        column: [None if row[column] in ("", "?") else row[column] for row in rows]
        for column in layout.columns.values()
    }
    # In a text file, and beside a unit, numbers are text.
    numbers = (
        answers.values if answers.open is None else np.where(answers.open, np.nan, answers.values)
    )
    for variable, column, values in zip(origin.variables, origin.columns, numbers, strict=True):
        if not variable.labels:
            whole = not variable.real and not np.isnan(values).any()
            columns[column] = values.astype(np.int64 if whole else np.float64).tolist()
    if layout.frame is None:
        return pd.DataFrame({layout.name(key): columns[c] for key, c in layout.columns.items()})
    # The header and the index of a DataFrame are part of its table.
    top, left = np.subtract((len(layout.table.rows), layout.table.width), layout.frame.shape)
    frame = layout.frame.iloc[np.subtract(origin.rows, top)].copy()
    for variable, column in zip(origin.variables, origin.columns, strict=True):
        if column < left:
            frame[variable.name] = columns[column]
        else:
            frame.isetitem(int(column - left), columns[column])
    return frame


def tensor_frame(instance: Instance, name: str, values: Array) -> Any:
    """A matrix as a grid, a list of matches as that list, and any other as a row a cell."""
    import pandas as pd

    axes = [
        pd.Index(instance.members.get(axis or "") or range(length), name=axis)
        for axis, length in zip(instance.named[name].symbol.axes, values.shape, strict=True)
    ]
    if len(axes) == 2:
        return pd.DataFrame(values, *axes)
    index = pd.MultiIndex.from_product(axes) if len(axes) > 1 else next(iter(axes), None)
    if index is not None and is_listing(instance, name):
        return index[values.ravel() == 1].to_frame(index=False)
    return pd.DataFrame({name: values.ravel()}, index)

"""Cells and values as the user would name them."""

from __future__ import annotations

from unwritten.data.instance import Instance, Variable


def cell_name(instance: Instance, cell: int) -> str:
    """`grid[0, 3]`, or `Anna, Tue 2` where every axis has named members."""
    variable, index = instance.position(cell)
    if not index:
        return variable.name
    members = [instance.members.get(axis or "") for axis in variable.symbol.axes]
    parts = [names[k] if names else str(k) for names, k in zip(members, index, strict=True)]
    if all(members) and len(instance.variables) == 1:
        return ", ".join(parts)
    return f"{variable.name}[{', '.join(parts)}]"


def shown_value(variable: Variable, value: float) -> str | int | float:
    """A stored value as the user wrote it."""
    if variable.labels:
        return variable.labels[int(value)]
    return float(value) if variable.real else int(value)

"""The parameters that no file holds: each line's name, each day's date, and who is available."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from unwritten.data.arrays import Array
from unwritten.data.instance import Instance, Parameter
from unwritten.language.nodes import Node
from unwritten.language.rosters.terms import time_axis
from unwritten.language.signature import Signature, Symbol
from unwritten.language.trees import symbols_in

_LONGEST_GAP = 3


def with_supplied(signature: Signature, instance: Instance, sentences: Iterable[Node]) -> Instance:
    """The instance with those of them that the sentences use."""
    used = frozenset[str]().union(*map(symbols_in, sentences)) - instance.parameters.keys()
    found = (_supplied(symbol, instance) for symbol in signature.symbols if symbol.name in used)
    parameters = {parameter.name: parameter for parameter in found if parameter}
    if not parameters:
        return instance
    return replace(instance, parameters={**instance.parameters, **parameters})


def weekdays_of(instance: Instance, days: int) -> Array:
    """From 0 for Monday, or 7 throughout if they are unknown."""
    for parameter in instance.parameters.values():
        if parameter.role == "calendar" and parameter.labels:
            return parameter.values
    return np.full(days, 7)


def holidays_of(instance: Instance, days: int) -> Array:
    marks = (p.values != 0 for p in instance.parameters.values() if p.role == "holiday")
    return next(marks, np.zeros(days, bool))


def day_numbers(instance: Instance, days: int) -> Array:
    """Days by a count that runs on from period to period, in which Mondays are multiples of 7.

    Without dates it starts in the first week.
    """
    if not instance.dates:
        return np.asarray(np.arange(days) + weekdays_of(instance, days)[0] % 7)
    numbers = np.array([date.toordinal() - 1 for date in instance.dates])
    weekly = days > 1 and np.diff(numbers).min() >= 7
    return numbers // 7 if weekly else numbers


def away(instance: Instance, absent: Array) -> Array:
    """The cells that hold an absence, and the few days between two stretches of one.

    Many teams enter leave on working days only, and the weekend between is no less a holiday.
    Before their start and after their end, people are away too.
    """
    variable = instance.variables[0]
    if (time := time_axis(instance.signature)) is None or variable.noun:
        return absent
    marks = np.moveaxis(absent.reshape(variable.shape), time, 0)
    found, twice = marks.copy(), marks[:-1] & marks[1:]
    for gap in range(1, _LONGEST_GAP + 1):
        between = twice[: -gap - 2] & twice[gap + 2 :]
        for day in range(2, gap + 2):
            found[day : day + len(between)] |= between
    staff = (p.values.ravel() for p in instance.parameters.values() if p.role == "employed")
    return np.asarray(np.moveaxis(found, 0, time).ravel() | (next(staff, 1) == 0))


def _supplied(symbol: Symbol, instance: Instance) -> Parameter | None:
    variable = instance.variables[0]
    lengths = dict(zip(variable.axes, variable.shape, strict=False))
    labels = None
    if not symbol.axes or any(axis not in lengths for axis in symbol.axes):
        return None
    if symbol.role == "name" and (members := instance.members.get(symbol.axes[0] or "")):
        spelled = {name.casefold(): name for name in symbol.labels or ()}
        labels = tuple(spelled.get(name.casefold(), name) for name in members)
        values = np.arange(len(labels))
    elif symbol.role == "date":
        values = day_numbers(instance, lengths[symbol.axes[0]])
    elif symbol.role == "available":
        values = (~away(instance, _absent(instance))).astype(np.int64).reshape(variable.shape)
    else:
        return None
    return Parameter(symbol.name, values, symbol.axes, labels, symbol.role)


def _absent(instance: Instance) -> Array:
    variable = instance.variables[0]
    codes = [k for k, label in enumerate(variable.labels or ()) if label in variable.inputs]
    absent = np.zeros(variable.size, bool)
    absent[list(instance.stand_ins)] = True
    for examples in [*(e for _, e in instance.examples()), instance.given][:1]:
        if examples is not None:
            known = True if examples.open is None else ~examples.open[: variable.size, 0]
            absent |= np.isin(examples.values[: variable.size, 0], codes) & known
    return absent

"""What one instance adds to the module: its data, and a program that solves it."""

from __future__ import annotations

from typing import Any

import numpy as np

from unwritten.errors import InputError
from unwritten.export.cpmpy.dialect import Python, indented, literal
from unwritten.export.setting import Setting


def to_script(python: Python, setting: Setting) -> str:
    interface, names, instance = python.interface, python.names, setting.instance
    data: dict[str, Any] = dict(interface.lengths_in(instance))
    for symbol in interface.parameters:
        parameter = instance.parameters[symbol.name]
        values = parameter.values
        if values.dtype.kind == "f" and not symbol.real:
            raise InputError(
                f"{instance.source}: {symbol.name} holds fractions, and CPMpy has no real numbers."
            )
        values = np.array(parameter.labels, object)[values] if parameter.labels else values
        data[names.symbol(symbol.name)] = np.asarray(values).tolist()
    for symbol in interface.groups:
        data[names.symbol(symbol.name)] = [
            [(v.name, *at) for v, at in map(instance.position, group)]
            for group in instance.groups[symbol.name]
        ]
    for symbol in interface.labelled:
        data[names.part(symbol.name, "values")] = interface.labels_in(instance, symbol)
    given, shown = [], []
    for symbol in interface.variables:
        variable, cell = instance.named[symbol.name], f"variables[{symbol.name!r}]"
        value = f"{cell}.value()"
        if symbol.labels is None:
            data[names.part(symbol.name, "lowest")] = int(variable.low)
            data[names.part(symbol.name, "highest")] = int(variable.high)
        else:
            value = f"np.array(INSTANCE[{names.part(symbol.name, 'values')!r}])[{value}]"
        if symbol.levels:
            data[names.part(symbol.name, "levels")] = setting.levels(symbol)
        if symbol.inputs:
            entered = np.argwhere(setting.entered(symbol.name)).tolist()
            data[names.part(symbol.name, "entered")] = list(map(tuple, entered))
        for index, (low, high) in setting.narrowed(symbol.name).items():
            one = cell + (str(list(index)) if index else "")
            limits = [f"== {low}"] if low == high else [f">= {low}", f"<= {high}"]
            given += [f"    model.add({one} {limit})" for limit in limits]
        shown.append(f"        print({symbol.name!r}, '=', {value})")
    entries = indented(f"{name!r}: {literal(value)}," for name, value in data.items())
    lines = [
        *("INSTANCE = {", *entries, "}", ""),
        'if __name__ == "__main__":',
        "    model, variables = build(**INSTANCE)",
        *given,
        "    if model.solve():",
        *shown,
        "    else:",
        '        print("There is no solution.")',
    ]
    return "\n".join(lines) + "\n"

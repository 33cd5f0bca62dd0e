"""Write a theory in another modelling language, so that it stands without this package."""

from __future__ import annotations

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.export.cpmpy.module import to_cpmpy_module
from unwritten.export.minizinc.data import to_dzn
from unwritten.export.minizinc.model import to_minizinc
from unwritten.export.setting import Setting
from unwritten.export.smtlib import to_smtlib
from unwritten.theory import Theory

__all__ = ["export"]


def export(theory: Theory, target: str, instance: Instance | None = None) -> str:
    """The text of the model. `minizinc` and `cpmpy` take any size; an instance adds its data."""
    if target not in ("minizinc", "dzn", "cpmpy", "smtlib"):
        raise InputError(f"Export to minizinc, dzn, cpmpy or smtlib, not to {target!r}.")
    setting = None if instance is None else Setting.of(theory, instance)
    if target == "minizinc":
        return to_minizinc(theory) + (f"\n{to_dzn(theory, setting)}" if setting else "")
    if target == "cpmpy":
        return to_cpmpy_module(theory, setting)
    if setting is None:
        raise InputError(f"{target} describes one instance. Name it with --instance FILE.")
    return (to_dzn if target == "dzn" else to_smtlib)(theory, setting)

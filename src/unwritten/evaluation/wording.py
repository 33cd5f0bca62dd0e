"""Evidence, counts and numbers in words, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Role
from unwritten.data.naming import shown_value
from unwritten.evaluation.verdicts import Breach
from unwritten.language.nodes import Relation
from unwritten.theory import Evidence, Theory

STATUS = {"added": "added by you", "confirmed": "confirmed by you"}
USUAL = "Usually, and in new answers wherever the rules allow:"
UNEXPLAINED = "A rule may be missing:"
NEAR_MISSES = "Nearly rules. If the exceptions were slips, confirm these:"
EXPECTATIONS = {
    "domain": "Every value is one that the cell can take.",
    "given": "Given cells keep their values.",
    "repeat": "No match is listed twice.",
    "score": "The score reaches the threshold.",
}
"""What an example is held to besides the rules."""

_WANTED = {
    "==": "", "!=": "anything but ", "<": "below ", "<=": "at most ", ">": "above ",
    ">=": "at least ",
}  # fmt: skip


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 place`, `1,134 places`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """A whole number in full, any other to six digits."""
    return str(int(value)) if float(value).is_integer() else f"{value:.6g}"


def evidence_in_words(evidence: Evidence) -> str:
    """`held in 1,134 places; chance would break it in 71`."""
    places = counted(evidence.places, "place")
    if evidence.broken:
        places = f"{evidence.places - evidence.broken:,} of {places}"
    parts = [f"held in {places}"]
    if evidence.chance is not None:
        rounded = f"{evidence.chance:,.0f}" if evidence.chance >= 1 else "fewer than 1"
        parts.append(f"chance would break it in {rounded}")
    if evidence.guess:
        parts.append("the bound is a guess")
    if shown := evidence.exceptions:
        hidden = evidence.broken - len(shown)
        parts.append(f"exceptions: {'; '.join(shown)}{f'; and {hidden:,} more' * (hidden > 0)}")
    return "; ".join(parts)


def listed_briefly(names: Sequence[str], most: int = 5) -> str:
    """`row 2, row 5, row 6 and 40 more`."""
    hidden = len(names) - most
    return ", ".join(names[:most]) + (f" and {hidden:,} more" if hidden > 0 else "")


def example_name(instance: Instance, role: Role, examples: Examples, column: int) -> str:
    if examples.names:
        return f"{instance.source}, {examples.names[column]}"
    if len(examples) == 1 and instance.drafts:
        return instance.source
    return f"{instance.source}, {role} {column + 1}"


def comparison_in_words(value: float, relation: Relation, bound: float) -> str:
    return f"{figure(value)}, but must be {_WANTED[relation]}{figure(bound)}"


def breach_in_words(instance: Instance, breach: Breach) -> str:
    """What was found in a place and what is wanted, where the cells alone do not show it."""
    if breach.kind == "rule":
        measured = comparison_in_words(*breach.comparison) if breach.comparison else ""
        return ", ".join(filter(None, (measured, breach.remark)))
    cell = breach.cells[0]
    variable, index = instance.position(cell)
    if breach.kind == "repeat":
        axes = zip(variable.symbol.axes, index, strict=True)
        when, home, away = (instance.members[axis or ""][k] for axis, k in axes)
        return f"{home} v {away} ({when}) is {breach.remark}"
    if breach.kind == "given" and instance.given:
        return f"given as {shown_value(variable, instance.given.values[cell, 0])}"
    if variable.labels:
        return f"must be one of {listed_briefly(variable.labels, 12)}"
    low, high = (figure(end[cell]) for end in instance.domains)
    return f"must be {'a' if variable.real else 'a whole'} number from {low} to {high}"


def headline(theory: Theory) -> str:
    parts = [counted(len(theory.rules), "rule")] if theory.rules else []
    parts += [counted(len(theory.preferences), "preference")] if theory.preferences else []
    words = " and ".join(parts) or "No rules"
    words += ", and what is usual," * bool(theory.levels)
    examples, instances = (theory.training.get(key) for key in ("examples", "instances"))
    if isinstance(examples, int):
        words += f" from {counted(examples, 'period' if theory.levels else 'example')}"
        if isinstance(instances, int) and 1 < instances < examples:
            words += f" in {instances:,} instances"
    if isinstance(accuracy := theory.training.get("held_out_accuracy"), int | float):
        words += f", right on {accuracy:.1%} of those held out from the fit"
    return f"{words.removesuffix(',')}."


def scoring(theory: Theory) -> str:
    if theory.threshold is None:
        return "Each preference adds its weight to the score, and higher is better:"
    return f"An example is good if these add up to at least {figure(theory.threshold)}:"

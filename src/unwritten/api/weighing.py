"""Weights for formulas that the user writes, from examples of the best choice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np
from msgspec import structs

from unwritten.api.editing import edit
from unwritten.api.model import Model
from unwritten.api.options import Reading, Sources, paths_in, to_read_options
from unwritten.api.reading import notes_of
from unwritten.data.instance import Instance
from unwritten.data.naming import cell_name
from unwritten.errors import InputError
from unwritten.evaluation.binding import bind
from unwritten.formats import sources as readers
from unwritten.language.trees import symbols_in
from unwritten.theory import Theory

if TYPE_CHECKING:
    from unwritten.learning.preferences.structured import Demonstration


def learn_weights(
    sources: Sources,
    formulas: Sequence[str] | Mapping[str, float],
    chosen: str | Sequence[str] = (),
    *,
    rules: Sequence[str] = (),
    c: float = 10_000.0,
    solver: str | None = None,
    **reading: Unpack[Reading],
) -> Model:
    """A model whose `solve` makes choices like those in the examples (LMT parameter learning).

    In each row of a table, or solution of an instance, the `chosen` variables were picked as
    the best for the others; without `chosen`, all cells that the instance does not give were.
    A formula is a condition or a numeric cost, and a mapping gives first guesses at the weights.
    `rules` must always hold. A smaller `c` forgives more of the examples that were not the best.
    """
    from unwritten.learning.preferences.records import Records
    from unwritten.learning.preferences.structured import fit_weights
    from unwritten.solving.linear.optimising import solver_called

    formulas = [formulas] if isinstance(formulas, str) else formulas
    chosen, rules = ([texts] if isinstance(texts, str) else texts for texts in (chosen, rules))
    if not formulas:
        raise InputError("Give at least one formula to weigh.")
    if not 0 < c < float("inf"):
        raise InputError(f"c must be a number above 0, not {c}.")
    options, listed = to_read_options(reading), readers.as_list(sources)
    instances = readers.read(listed, options, as_records=True)
    blank = Theory(instances[0].signature, reading=readers.remembered(options))
    if instances[0].kind == "records":
        signature = Records.of(instances).signature()
        blank = Theory(signature, reading=blank.reading, kind="records")
    guesses = formulas if isinstance(formulas, Mapping) else dict.fromkeys(formulas, 1.0)
    theory = edit(blank, (), {}, rules, (), {}, guesses)
    shown = [d for i in instances for d in _demonstrations(theory, bind(theory, i), chosen)]
    if not shown:
        raise InputError(f"{instances[0].source} holds no example to learn from.")
    fitted = fit_weights(theory, shown, c, solver_called(solver))
    training = dict(fitted.training)
    notes = (*notes_of(instances), *training.pop("notes"))
    return Model(structs.replace(fitted, training=training), notes, paths_in(listed))


def _demonstrations(
    theory: Theory, instance: Instance, chosen: Sequence[str]
) -> Iterator[Demonstration]:
    from unwritten.learning.preferences.structured import Demonstration
    from unwritten.solving.drafts import given_of

    free = np.full(instance.size, not chosen)
    for name in (p.strip() for n in chosen for p in ([n] if n in instance.named else n.split(","))):
        if name not in instance.named:
            known = ", ".join(instance.named)
            raise InputError(f"{instance.source} has no variable {name}. It has: {known}.")
        free[instance.cells_of(name)] = True
    free &= given_of(instance).open
    if not free.any() or (instance.drafts and not chosen):
        raise InputError(f"{instance.source}: name the variables that were chosen, with --chosen.")
    solutions, needed = instance.solutions, free.copy()
    for node in (*(r.formula for r in theory.rules), *(p.term for p in theory.preferences)):
        for name in instance.named.keys() & symbols_in(node):
            needed[instance.cells_of(name)] = True
    for k, values in enumerate(solutions.values.T):
        name = (
            f"{instance.source}, {solutions.names[k] if solutions.names else f'solution {k + 1}'}"
        )
        if solutions.open is not None and (gaps := solutions.open[:, k] & needed).any():
            cell = cell_name(instance, int(gaps.argmax()))
            raise InputError(f"{name}: {cell} has no value. Enter it, or leave out this example.")
        yield Demonstration(name, instance, values.astype(np.float64), free)

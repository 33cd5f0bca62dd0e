"""`solve` and `repair`."""

from __future__ import annotations

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.evaluation.binding import bind
from unwritten.solving.drafts import Draft, choices, examples_of, given_of, keeping
from unwritten.solving.outcome import Outcome, SolveOptions
from unwritten.solving.sat.formulation import Formulation
from unwritten.solving.sat.search import Searcher
from unwritten.theory import Theory


def solve(theory: Theory, instance: Instance, options: SolveOptions) -> Outcome:
    instance = bind(theory, instance)
    if theory.threshold is not None or any(v.real for v in instance.variables):
        from unwritten.solving.linear import solve_linear

        return solve_linear(theory, instance, options)
    draft = next(examples_of(instance)) if instance.drafts else given_of(instance)
    draft = Draft(draft.values, draft.open | options.fresh)
    domains = keeping(draft, choices(instance))
    problem = Formulation(instance, domains, Searcher(options.seed), options.deadline)
    rules = [c for r in theory.rules for c in problem.require(problem.places(r.formula))]
    columns = []
    while len(columns) < options.n:
        answer = problem.find(problem.engines(rules))
        if answer.column is None:
            break
        columns.append(answer.column)
        rules += problem.unlike(answer.column, 1)
    if not columns:
        return Outcome("infeasible" if answer.verdict == "infeasible" else "timeout")
    return Outcome("solved", Examples(np.array(columns, instance.dtype).T))

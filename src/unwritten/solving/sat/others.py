"""One call of any solver that CPMpy knows, on one part."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import wait
from itertools import combinations
from typing import Any

import cpmpy as cp
from cpmpy.solvers.solver_interface import ExitStatus

from unwritten.errors import InputError
from unwritten.solving.sat.engine import Attempt, Found, Halt
from unwritten.solving.sat.flat import Constraint, Domain, Part
from unwritten.solving.waiting import in_background, wait_for

_SECONDS_AN_EFFORT = 4.0
_GRACE_SECONDS = 1.0
"""How long a solver that is told to stop has to hand in what it found."""


def require_solver(name: str) -> None:
    known = dict(cp.SolverLookup.base_solvers())
    solver = known.get(name.partition(":")[0])
    if solver is None or not solver.supported():
        installed = ", ".join(other for other, solver in known.items() if solver.supported())
        raise InputError(f"The solver {name} is not installed. These are: {installed}.")


class OtherSolver:
    """It takes no settings and no seed, and has no deterministic time: an effort is seconds."""

    def __init__(self, part: Part, name: str) -> None:
        self.part, self.name = part, name

    def run(self, attempt: Attempt, seed: int, seconds: float, halt: Halt) -> Found:
        deadline = time.monotonic() + seconds
        variables = {
            k: cp.boolvar(name=f"v{k}") if d == (0, 1) else cp.intvar(d[0], d[-1], name=f"v{k}")
            for k, d in self.part.domains.items()
        }

        def literal(ref: int) -> Any:
            variable = variables[ref if ref >= 0 else ~ref]
            holds = variable if variable.is_bool() else variable == 1
            return holds if ref >= 0 else ~holds

        model = cp.Model([_stated(c, variables, literal) for c in self.part.constraints])
        model += [_within(variables[k], d) for k, d in self.part.domains.items() if len(d) > 2]
        if attempt.binding and attempt.hint:
            model += [variables[k] == value for k, value in attempt.hint.items() if k in variables]
        if self.part.objective:
            model.minimize(cp.sum([w * variables[k] for k, w in self.part.objective.items()]))
        solver = cp.SolverLookup.get(self.name, model)
        limit = min(deadline - time.monotonic(), attempt.effort * _SECONDS_AN_EFFORT)
        if limit <= 0:
            return Found("unknown", {})
        if (solved := _search(solver, limit, halt)) is None:
            return Found("unknown", {}, attempt.effort)
        status = solver.status().exitstatus
        if not solved:
            refuted = status == ExitStatus.UNSATISFIABLE
            return Found("infeasible" if refuted else "unknown", {}, attempt.effort)
        values = {k: v.lb if v.value() is None else int(v.value()) for k, v in variables.items()}
        return Found(
            "optimal" if status == ExitStatus.OPTIMAL else "feasible", values, attempt.effort
        )


def _search(solver: Any, seconds: float, halt: Halt) -> bool | None:
    """Whether it found an answer. CPMpy has no way to stop a solver, so most are left behind."""
    is_z3 = solver.name == "z3"
    # Left to itself, z3 takes Ctrl-C and answers "unknown".
    settings = {"ctrl_c": False} if is_z3 else {}
    search = in_background(lambda: bool(solver.solve(time_limit=seconds, **settings)))
    wait_for(search, lambda: halt.called)
    if is_z3 and not search.done():
        solver.native_model.ctx.interrupt()
    wait([search], _GRACE_SECONDS)
    return search.result() if search.done() else None


def _within(term: Any, domain: Domain) -> Any:
    ends = zip(domain[::2], domain[1::2], strict=True)
    return cp.any([term == a if a == b else (term >= a) & (term <= b) for a, b in ends])


def _stated(
    constraint: Constraint, variables: dict[int, Any], literal: Callable[[int], Any]
) -> Any:
    kind, refs = constraint.kind, constraint.refs
    if kind in ("bool_or", "at_most_one", "exactly_one"):
        literals = [literal(ref) for ref in refs]
        if kind == "bool_or":
            return cp.any(literals)
        return cp.sum(literals) <= 1 if kind == "at_most_one" else cp.sum(literals) == 1
    if kind == "circuit":
        arcs = list(zip(constraint.weights[::2], constraint.weights[1::2], refs, strict=True))
        nodes = max(constraint.weights) + 1
        following = cp.intvar(0, nodes - 1, shape=nodes)
        links = [(following[tail] == head) == literal(ref) for tail, head, ref in arcs]
        return [cp.Circuit(following), links]
    terms = [variables[ref] for ref in refs]
    if kind == "linear":
        total = cp.sum([w * term for w, term in zip(constraint.weights, terms, strict=True)])
        return cp.any(
            [*(literal(~ref) for ref in constraint.when), _within(total, constraint.domain)]
        )
    spans = [(start, n, start + n) for start, n in zip(terms, constraint.weights, strict=False)]
    if kind == "no_overlap":
        return cp.NoOverlap(*map(list, zip(*spans, strict=True)))
    if kind == "cumulative":
        capacity, *demands = constraint.domain
        return cp.Cumulative(*map(list, zip(*spans, strict=True)), demands, capacity)
    if kind == "no_overlap_2d":
        return [
            cp.any([(a[2] <= b[0]) | (b[2] <= a[0]) for a, b in zip(*boxes, strict=True)])
            for boxes in combinations(zip(spans[::2], spans[1::2], strict=True), 2)
        ]
    if kind == "all_diff":
        return cp.AllDifferent(terms)
    return terms[0] == (cp.Maximum(terms[1:]) if kind == "lin_max" else terms[1] * terms[2])

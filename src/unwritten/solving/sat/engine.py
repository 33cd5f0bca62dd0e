"""One call of CP-SAT on one part, through OR-Tools' light binding, which loads at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from threading import Lock
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from ortools.sat.python import cp_model_helper as sat

from unwritten.errors import TooLargeError
from unwritten.solving.sat.flat import OF_TASKS, Assignment, Constraint, Part

Verdict: TypeAlias = Literal["optimal", "feasible", "infeasible", "unknown"]

_LINES_AT_ONCE = 20_000
_SECONDS_AN_EFFORT = 30
"""Ten times the usual. It ends a search whose work the deterministic clock overlooks."""


class Found(NamedTuple):
    """What a search came to."""

    verdict: Verdict
    values: Assignment
    effort: float = 0.0
    """How much of it was used."""
    by: Attempt | None = None

    @property
    def solved(self) -> bool:
        return self.verdict in ("optimal", "feasible")


class Attempt(NamedTuple):
    """One way to search, and how long."""

    settings: str
    """CP-SAT's parameters, as text."""
    effort: float
    """In CP-SAT's deterministic time, so that the result does not depend on the machine's load."""
    hint: Assignment | None = None
    binding: bool = False
    """Whether the hint must be kept. A failure then says nothing about the part itself."""
    most: int | None = None
    """A cost above which no answer is sought. A failure then says nothing either."""


class Halt:
    """Stops searches from another thread. A search in another process runs out its effort."""

    def __init__(self) -> None:
        self.called = False
        self._stops: list[Callable[[], object]] = []

    def __reduce__(self) -> tuple[type[Halt], tuple[()]]:
        return Halt, ()

    def __call__(self) -> None:
        self.called = True
        for stop in [*self._stops]:
            stop()

    @contextmanager
    def stopping(self, stop: Callable[[], object]) -> Iterator[None]:
        """While a search runs: how to stop it."""
        self._stops.append(stop)
        try:
            if self.called:
                stop()
            yield
        finally:
            self._stops.remove(stop)


class Engine(Protocol):
    """A part, ready for a solver. It can be pickled."""

    part: Part

    def run(self, attempt: Attempt, seed: int, seconds: float, halt: Halt) -> Found:
        """Search once. With an objective, less is better."""


class CpSat:
    """The default engine."""

    def __init__(self, part: Part) -> None:
        self.part, self._model = part, sat.CpModelProto()
        self._lines, self._loading, self._refused = _lines(part), Lock(), False

    def __reduce__(self) -> tuple[type[CpSat], tuple[Part]]:
        return CpSat, (self.part,)

    def _load(self, halt: Halt) -> bool:
        """Go on filling in the model, which may take seconds. Says whether it is whole."""
        with self._loading:
            # Parsing text is several times as fast as setting field after field from Python.
            while not halt.called and (lines := [*islice(self._lines, _LINES_AT_ONCE)]):
                self._refused |= not self._model.merge_text_format("\n".join(lines))
        if self._refused:
            raise _too_large()
        return not halt.called

    def run(self, attempt: Attempt, seed: int, seconds: float, halt: Halt) -> Found:
        if not self._load(halt):
            return Found("unknown", {})
        model, hint = sat.CpModelProto(), attempt.hint or {}
        model.copy_from(self._model)
        if attempt.most is not None:
            model.objective.domain.extend([self.part.least_cost, attempt.most])
        if hinted := {k: hint[v] for k, v in enumerate(self.part.domains) if v in hint}:
            model.solution_hint.vars.extend(list(hinted))
            model.solution_hint.values.extend(list(hinted.values()))
        parameters = sat.SatParameters()
        if not parameters.parse_text_format(attempt.settings):
            raise ValueError(f"CP-SAT does not know the settings {attempt.settings}")
        parameters.random_seed = seed
        parameters.max_deterministic_time = attempt.effort
        parameters.max_time_in_seconds = min(seconds, _SECONDS_AN_EFFORT * (attempt.effort + 0.1))
        parameters.fix_variables_to_their_hinted_value = attempt.binding
        parameters.catch_sigint_signal = False
        solver: Any = sat.SolveWrapper()
        solver.set_parameters(parameters)
        with halt.stopping(solver.stop_search):
            response = solver.solve(model)
        if response.status == sat.CpSolverStatus.MODEL_INVALID:
            if "overflow" in response.solution_info or "int64" in response.solution_info:
                raise _too_large()
            raise ValueError(f"CP-SAT refused the model: {response.solution_info}")
        found = Found(_VERDICTS[response.status], {}, response.deterministic_time)
        if found.solved:
            found.values.update(zip(self.part.domains, response.solution, strict=True))
        return found


_VERDICTS: dict[Any, Verdict] = {
    sat.CpSolverStatus.OPTIMAL: "optimal",
    sat.CpSolverStatus.FEASIBLE: "feasible",
    sat.CpSolverStatus.INFEASIBLE: "infeasible",
    sat.CpSolverStatus.UNKNOWN: "unknown",
}


def _too_large() -> TooLargeError:
    return TooLargeError("The rules reach numbers too large for the solver. Narrow the domains.")


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _lines(part: Part) -> Iterator[str]:
    """A part in the text format of CP-SAT's model."""
    names = {}
    declared = {d: f"variables{{domain:[{_listed(d)}]}}" for d in {*part.domains.values()}}
    for position, (variable, domain) in enumerate(part.domains.items()):
        names[variable], names[~variable] = str(position), str(~position)
        yield declared[domain]
    intervals = 0  # They come first, since a constraint names each by its number in the model.
    for constraint in (c for c in part.constraints if c.kind in OF_TASKS):
        yield from _of_tasks(constraint, names.__getitem__, intervals)
        intervals += len(constraint.refs) + 1
    for constraint in part.constraints:
        if constraint.kind not in OF_TASKS:
            yield _text(constraint, names.__getitem__)
    if objective := part.objective:
        variables = ",".join(map(names.__getitem__, objective))
        yield f"objective{{vars:[{variables}]coeffs:[{_listed(objective.values())}]}}"


def _of_tasks(constraint: Constraint, name: Callable[[int], str], first: int) -> Iterator[str]:
    """An interval for each task, numbered from `first`, and then the constraint on them."""
    for start, length in zip(map(name, constraint.refs), constraint.weights, strict=True):
        at = f"vars:{start} coeffs:1"
        ends = f"start{{{at}}}end{{{at} offset:{length:d}}}"
        yield f"constraints{{interval{{{ends}size{{offset:{length:d}}}}}}}"
    numbers = range(first, first + len(constraint.refs))
    body = f"intervals:[{_listed(numbers)}]"
    if constraint.kind == "no_overlap_2d":
        body = f"x_intervals:[{_listed(numbers[::2])}]y_intervals:[{_listed(numbers[1::2])}]"
    elif constraint.kind == "cumulative":
        capacity, *demands = constraint.domain
        body += f"capacity{{offset:{capacity}}}" + "".join(
            f"demands{{offset:{n}}}" for n in demands
        )
    yield f"constraints{{{constraint.kind}{{{body}}}}}"


def _text(constraint: Constraint, name: Callable[[int], str]) -> str:
    kind, refs = constraint.kind, ",".join(map(name, constraint.refs))
    if kind in ("bool_or", "at_most_one", "exactly_one"):
        return f"constraints{{{kind}{{literals:[{refs}]}}}}"
    if kind == "linear":
        when = ",".join(map(name, constraint.when))
        body = f"vars:[{refs}]coeffs:[{_listed(constraint.weights)}]"
        body += f"domain:[{_listed(constraint.domain)}]"
        return f"constraints{{enforcement_literal:[{when}]linear{{{body}}}}}"
    if kind == "circuit":
        tails, heads = _listed(constraint.weights[::2]), _listed(constraint.weights[1::2])
        return f"constraints{{circuit{{tails:[{tails}]heads:[{heads}]literals:[{refs}]}}}}"
    fields = ["exprs" if kind == "all_diff" else "target"] + ["exprs"] * (len(constraint.refs) - 1)
    pairs = zip(fields, map(name, constraint.refs), strict=True)
    return f"constraints{{{kind}{{{''.join(f'{f}{{vars:{v} coeffs:1}}' for f, v in pairs)}}}}}"

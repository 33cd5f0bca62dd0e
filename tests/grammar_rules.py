"""Rules drawn from the whole grammar on small instances, so that every part meets every other."""

import random
from functools import cache

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Groups, Instance, Parameter, Variable
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.build import for_all
from unwritten.language.nodes import Compare, Const
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.full import full_measures
from unwritten.learning.rules.grammar.survey import Survey

WEEK = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def _instance(variables, groups=(), **parameters):
    named = {
        name: given if isinstance(given, Parameter) else Parameter(name, np.array(given))
        for name, given in parameters.items()
    }
    bare = Instance(variables, named, {name: Groups.of(cells) for name, cells in groups})
    return Instance(variables, named, bare.groups, solutions=Examples(drawn(bare, 4)))


def drawn(instance, count, seed=0):
    low, high = instance.domains
    values = np.random.default_rng(seed).integers(low, high + 1, (count, instance.size))
    return values.T.astype(instance.dtype)


INSTANCES = {
    "list": _instance(
        (Variable("x", (6,), 1, 6),),
        [("teams", [[0, 1], [1, 2, 5], [3, 4]])],
        limit=3,
        size=[2, 1, 3, 1, 2, 2],
        near=np.eye(6, k=2, dtype=int),
    ),
    "grid": _instance(
        (Variable("grid", (4, 4), 0, 3),), side=2, zone=np.arange(16).reshape(4, 4) % 3
    ),
    "ward": _instance(
        (Variable("shift", (3, 14), 0, 2, ("nurse", "day"), ("off", "E", "N"), off="off"),),
        weekday=Parameter("weekday", np.arange(14) % 7, ("day",), WEEK, role="calendar"),
        week=Parameter("week", np.arange(14) // 7, ("day",), role="calendar"),
        grade=Parameter("grade", np.array([0, 1, 1]), ("nurse",), ("junior", "senior")),
        hours=Parameter("hours", np.array([0, 8, 10]), ("shift",)),
    ),
    "league": _instance((Variable("match", (4, 3, 3), 0, 1, ("round", "team", "team")),)),
}


@cache
def rules_on(name, count, seed=0):
    """Some rules, each with a bound that its measure reaches."""
    instance, generator = INSTANCES[name], random.Random(seed)
    measures = full_measures(Survey([instance]), Additions())
    rules = []
    for measure in generator.sample(measures, min(count, len(measures))):
        claim, scope = measure.term, Scope(instance).enter(measure.loops, measure.guard).inner
        if measure.relations and scope.size:
            relation = generator.choice(measure.relations)
            values = evaluate(claim, scope, instance.solutions.values) * 1
            reached = values.min(0) if relation == ">=" else values.max(0)
            claim = Compare(relation, claim, Const(min(int(np.median(reached)), 99)))
        if scope.size:
            rules.append(for_all(claim, measure.loops, measure.guard))
    return rules

"""On a schedule, what may and what may not be a bound."""

from dataclasses import replace

import numpy as np

from tests.rules.kit import stated
from unwritten.data.instance import Parameter
from unwritten.language.printer import to_text
from unwritten.learning.rules import learn_rules
from unwritten.learning.rules.options import RuleOptions


def learned(totals, days, **columns):
    """The rules of some schedules in which each person works so many days."""
    rng, instances = np.random.default_rng(0), []
    parameters = {name: Parameter(name, np.array(column)) for name, column in columns.items()}
    for length in days:
        worked = np.arange(length) < np.array(totals(length))[:, None]
        grids = [rng.permuted(worked, axis=1).astype(int) for _ in range(3)]
        instance = stated(worked.shape, (0, 1), grids)
        instances.append(replace(instance, kind="schedule", parameters=parameters))
    theory = learn_rules(instances, RuleOptions())
    return " ".join(to_text(formula, theory.signature) for formula in theory.stated)


def test_a_column_is_a_limit_only_if_those_who_may_do_more():
    limits = [4, 9, 6, 12, 8, 5, 11, 7, 10, 9]
    unrelated = [14, 12, 13, 12, 14, 13, 13, 14, 12, 13]
    assert "a[" in learned(lambda _: limits, (20, 21), a=limits)
    assert "a[" not in learned(lambda _: [12] * 10, (20, 21), a=unrelated)


def test_no_bound_is_the_number_of_days_less_some():
    assert "len(" not in learned(lambda days: [days - 12] * 8, (20, 21, 23)).replace(
        "range(len(", ""
    )

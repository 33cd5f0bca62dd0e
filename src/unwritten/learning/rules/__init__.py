"""Learn hard rules from solutions: generate measures, bound them, and keep what is no accident."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.learning.rules.options import RuleOptions
from unwritten.theory import Theory


def learn_rules(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    from unwritten.learning.rules.grammar.custom import Grammar
    from unwritten.learning.rules.search import Search

    return Search(instances, Grammar(), options).theory()

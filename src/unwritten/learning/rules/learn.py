"""Greedy selection by minimum description length, against null samples of the rules so far."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.relations.mining import DEEP, SHALLOW
from unwritten.learning.rules.search import Search
from unwritten.learning.rules.writing import theory_of
from unwritten.theory import Theory


def learn(instances: Sequence[Instance], additions: Additions, options: RuleOptions) -> Theory:
    """The plain rules first. The closed grammar is searched in full only where they may not do."""
    search = Search(instances, additions, options)
    search.pick_plain()
    if search.is_a_schedule:
        search.settle()
    elif search.is_simple():
        search.settle()
        complete = search.is_simple() and search.uses_everything() and not search.probe(SHALLOW)
        if not complete and search.mine(DEEP):
            search.settle()
    else:
        search.pick_clear()
        search.mine(DEEP)
        search.settle()
    search.use_what_was_supplied()
    return theory_of(search)

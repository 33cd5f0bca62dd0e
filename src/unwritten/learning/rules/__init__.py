"""Learn hard rules from solutions: generate measures, bound them, and keep what is no accident."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.pooling import pooled
from unwritten.theory import Theory


def learn_rules(instances: Sequence[Instance], options: RuleOptions) -> Theory:
    from unwritten.learning.rules.grammar.custom import read_additions

    instances = pooled(instances)
    additions = read_additions(options.parts, instances[0].signature)
    if options.by_the_paper:
        from unwritten.learning.rules.paper import learn_by_the_paper

        return learn_by_the_paper(instances, additions, options)
    from unwritten.learning.rules.search import Search

    return Search(instances, additions, options).theory()

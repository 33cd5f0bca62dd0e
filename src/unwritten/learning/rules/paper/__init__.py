"""The COUNT-CP paper as a preset of the grammar's parts, with its bounds and its three filters."""

from __future__ import annotations

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.learning.rules.bounding.features import Features
from unwritten.learning.rules.grammar.custom import Additions
from unwritten.learning.rules.grammar.survey import Survey
from unwritten.learning.rules.options import RuleOptions
from unwritten.learning.rules.paper.first_order import learn_first_order
from unwritten.learning.rules.paper.propositional import learn_propositional
from unwritten.learning.rules.paper.settled import Settled
from unwritten.theory import Theory


def learn_by_the_paper(
    instances: Sequence[Instance], extra: Additions, options: RuleOptions
) -> Theory:
    survey = Survey(instances)
    features = Features(survey).simple if options.bounds == "symbolic" else []
    learn = learn_propositional if options.propositional else learn_first_order
    return learn(survey, extra, features, Settled(options.keep))

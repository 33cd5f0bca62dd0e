"""Whole numbers, reals and truth values are kept apart."""

from itertools import combinations

import pytest

from tests.solving.kit import model_of, numbers, solutions_of
from unwritten.errors import RuleError
from unwritten.language.nodes import Abs, Const
from unwritten.language.trees import children


def test_equal_constants_of_different_types_are_different_nodes():
    for one, other in combinations(map(Const, (1, 1.0, True)), 2):
        assert one != other and len({Abs(one), Abs(other)}) == 2
    assert Const(1.0) == Const(1.0) and hash(Abs(Const(5))) == hash(Abs(Const(5)))
    assert [type(children(Abs(Const(n)))[0].value) for n in (5, 5.0)] == [int, float]


def test_a_real_in_one_rule_does_not_spoil_a_whole_number_in_the_next():
    instance = numbers((1,), 0, 9)
    model = model_of(instance, "x[0] * 5.0 >= 5", "x[0] % 5 == 2", "x[0] * 5 // 2 > 5")
    assert solutions_of(model, instance).tolist() == [[7]]


def test_the_solver_forgives_rounding_in_reals_alone():
    large = 10**10
    instance = numbers((1,), large, large + 1)
    assert len(model_of(instance, f"x[0] <= {large}.0").solve(instance, n=2)) == 2
    assert len(model_of(instance, f"x[0] <= {large}").solve(instance, n=2)) == 1


@pytest.mark.parametrize("index", ["x[0] > 1", "w[0] == 1", "not x[1]", "True"])
def test_a_comparison_is_no_index(index):
    with pytest.raises(RuleError, match="true or false, and an index is a number"):
        model_of(numbers((3,), 0, 2, w=[1, 2]), f"x[{index}] == 1")

"""Arrays, lists and dicts as sources: which axis runs over the examples."""

import numpy as np
import pytest

from unwritten.errors import InputError
from unwritten.formats.options import ReadOptions
from unwritten.formats.sources import read
from unwritten.theory import Theory

GRIDS = np.arange(24).reshape(4, 2, 3)


def found(sources, theory=None):
    return [
        ({v.name: v.shape for v in i.variables}, len(i.solutions) + len(i.candidates))
        for i in read(sources, ReadOptions(), theory)
    ]


@pytest.mark.parametrize("source", [GRIDS, [GRIDS], list(GRIDS), GRIDS.tolist(), GRIDS * 1.0])
def test_spellings_of_the_same_examples(source):
    [instance] = read(source, ReadOptions())
    assert instance.variables[0].shape == (2, 3)
    assert instance.solutions.values.T.ravel().tolist() == list(range(24))


def test_arrays_of_two_sizes_are_two_instances():
    assert found([GRIDS, np.ones((5, 3, 3))]) == [({"x": (2, 3)}, 4), ({"x": (3, 3)}, 5)]


def test_dicts_name_the_variables():
    expected = [({"grid": (2, 3), "cost": ()}, 4)]
    assert found({"grid": GRIDS, "cost": np.arange(4)}) == expected
    assert found([{"grid": grid, "cost": 1} for grid in GRIDS]) == expected


def test_a_model_tells_one_example_from_many():
    theory = Theory(read({"grid": GRIDS}, ReadOptions())[0].signature)
    assert found(GRIDS[0], theory) == found(GRIDS[0].tolist(), theory) == [({"grid": (2, 3)}, 1)]
    assert found(GRIDS, theory) == found(list(GRIDS), theory) == [({"grid": (2, 3)}, 4)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": GRIDS, "b": np.ones((3, 2))}, "4 of a, 3 of b"),
        (np.array([[2**63]], np.uint64), "too large to be exact"),
        (object(), "Expected a path"),
        ([], "No files"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=message):
        found(source)

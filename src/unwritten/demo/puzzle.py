"""Instance files of the queens puzzle: `queen[row]` is the column of the queen in that row."""

from __future__ import annotations

import json
import random
from itertools import permutations
from pathlib import Path
from typing import Any

SIZES, LARGE = (6, 7, 8), 24
_EXAMPLES = 20


def placements(size: int) -> list[tuple[int, ...]]:
    return [
        columns
        for columns in permutations(range(1, size + 1))
        if all(len({c + way * r for r, c in enumerate(columns)}) == size for way in (1, -1))
    ]


def write_puzzles(folder: Path, seed: int) -> list[str]:
    """Write the files to learn from, whose names are returned, `tries.json` and `large.json`."""
    rng = random.Random(seed)

    def write(name: str, size: int, **examples: Any) -> str:
        variables = {"queen": {"shape": [size], "axes": ["row"], "min": 1, "max": size}}
        listed = {role: [{"queen": one} for one in some] for role, some in examples.items()}
        (folder / name).write_text(json.dumps({"variables": variables, **listed}) + "\n")
        return name

    names = []
    for size in SIZES:
        found = placements(size)
        rng.shuffle(found)
        names.append(write(f"size{size}.json", size, solutions=found[:_EXAMPLES]))
    good = found[-1]
    swaps = ((*good[:k], good[k + 1], good[k], *good[k + 2 :]) for k in range(len(good) - 1))
    write("tries.json", len(good), candidates=[good, next(s for s in swaps if s not in found)])
    write("large.json", LARGE)
    return names

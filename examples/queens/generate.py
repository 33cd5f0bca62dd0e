"""Write the N-queens files beside this script: solutions of three sizes, and two new instances."""

import json
import random
from itertools import permutations
from pathlib import Path


def solutions(n):
    for queens in permutations(range(1, n + 1)):
        if all(len({q + sign * k for k, q in enumerate(queens)}) == n for sign in (1, -1)):
            yield list(queens)


def write(name, n, **examples):
    variables = {"queen": {"shape": [n], "axes": ["row"], "min": 1, "max": n}}
    members = [f'  "variables": {json.dumps(variables)}']
    for role, placements in examples.items():
        lines = ",\n".join(f"    {json.dumps({'queen': queens})}" for queens in placements)
        members.append(f'  "{role}": [\n{lines}\n  ]')
    Path(__file__).with_name(name).write_text("{\n" + ",\n".join(members) + "\n}\n")


if __name__ == "__main__":
    for n in (5, 7, 8):
        write(f"{n}.json", n, solutions=random.Random(n).sample(list(solutions(n)), 10))
    write("draft.json", 6, candidates=[[2, 4, 6, 1, 3, 5], [2, 4, 6, 1, 3, 4]])
    write("20.json", 20)

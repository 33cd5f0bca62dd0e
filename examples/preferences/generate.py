"""Write twelve good and twelve worse rosters. The good planner dislikes a single day off."""

import json
from pathlib import Path

import numpy as np

CODES = np.array(["off", "D", "N"])
NURSES, DAYS = 6, 14


def single_days_off(roster):
    on = roster > 0
    return int((on[:, :-2] & ~on[:, 1:-1] & on[:, 2:]).sum())


def roster(random, attempts):
    """Two nurses on D and one on N each day, improved by swaps within a day."""
    best = random.permuted(np.tile([[1], [1], [2], [0], [0], [0]], DAYS), axis=0)
    for _ in range(attempts):
        new, day = best.copy(), random.integers(DAYS)
        new[:, day] = random.permutation(new[:, day])
        best = min(new, best, key=single_days_off)
    return CODES[best].tolist()


def write(path, days, rosters):
    shift = {"shape": [NURSES, days], "axes": ["nurse", "day"], "values": CODES.tolist()}
    lines = ",\n".join(f"  {json.dumps({'shift': one}, separators=(',', ':'))}" for one in rosters)
    solutions = f',\n "solutions": [\n{lines}\n ]' if rosters else ""
    text = f'{{"variables": {json.dumps({"shift": shift})}{solutions}}}\n'
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    here, random = Path(__file__).parent, np.random.default_rng(0)
    write(here / "good.json", DAYS, [roster(random, 80) for _ in range(12)])
    write(here / "worse.json", DAYS, [roster(random, 0) for _ in range(12)])
    write(here / "three-weeks.json", 21, [])

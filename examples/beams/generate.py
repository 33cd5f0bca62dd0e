"""Write the made-up tables in this folder."""

import csv
import random
from pathlib import Path

draw = random.Random(0)


def write(name, header, rows):
    with open(Path(__file__).parent / name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def beam(number):
    """A beam is good if it is light, and either coated or of steel."""
    width, height = round(draw.uniform(10, 50), 2), round(draw.uniform(100, 300), 1)
    coated, material = draw.choice(["yes", "no"]), draw.choice(["steel", "oak", "pine"])
    good = 5 * width + height <= 380 and (coated == "yes" or material == "steel")
    return f"B-{number:03}", width, height, draw.randint(2, 19), coated, material, int(good)


def brace():
    """A brace is just thick enough for its load, or left out where that would cost over 6."""
    load, price = 3 * draw.randint(10, 60) / 10, draw.randint(5, 30) / 10
    return load, price, round(load / 3, 1) if price * load / 3 < 6 else 0


COLUMNS = "name width height bolts coated material"
write("tested.csv", f"{COLUMNS} good", map(beam, range(300)))
write("new.csv", COLUMNS, [("A", 20, 150, 6, "yes", "oak"), ("B", 42, 210, 8, "yes", "pine")])
write("open.csv", COLUMNS, [("C", "?", 250, 4, "?", "oak"), ("D", "?", "?", 9, "no", "?")])
write("braces.csv", "load price thickness", [brace() for _ in range(30)])

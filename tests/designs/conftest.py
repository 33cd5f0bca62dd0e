import numpy as np
import pandas as pd
import pytest

import unwritten


def beams(rows, seed):
    """Designs that are good if they are light, and either coated or of steel."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "name": [f"B-{k:04}" for k in range(rows)],
            "width [mm]": random.uniform(10, 50, rows).round(2),
            "height": random.uniform(100, 300, rows).round(1),
            "bolts": random.integers(2, 20, rows),
            "coated": random.choice(["yes", "no"], rows),
            "material": random.choice(["steel", "oak", "pine"], rows),
        }
    )
    return frame.assign(good=is_good(frame).astype(int))


def is_good(frame):
    light = 5 * frame["width [mm]"] + frame["height"] <= 380
    return light & ((frame["coated"] == "yes") | (frame["material"] == "steel"))


@pytest.fixture(scope="session")
def model():
    return unwritten.learn(beams(500, 0), label="good")


@pytest.fixture
def written(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write

"""Fit one plane to the rows whose verdict it decides, and choose the features that it uses."""

from math import log

import numpy as np

from unwritten.learning.preferences.program import Reals
from unwritten.learning.preferences.search.rows import Rows, mask_of
from unwritten.learning.preferences.search.space import Cut, Space

SHARPNESS = (3.0, 4.0, 6.0, 10.0, 16.0, 25.0, 40.0, 60.0, 90.0)
NEW_COLUMNS = 2
MOST_DROPS = 3


class Tilt:
    """The rows that one plane decides: it lets in those it `raises`, and keeps out the others."""

    def __init__(self, space: Space, raises: Rows, lowers: Rows, rates: tuple[float, float]):
        self.space = space
        self.rows = np.flatnonzero(mask_of(raises | lowers, space.size))
        low, high = rates
        up, good = mask_of(raises, space.size)[self.rows], space.sample.good[self.rows]
        self.good = good.astype(np.float32)
        self.base = np.where(up, low, high).astype(np.float32)
        self.rise = np.where(up, high - low, low - high).astype(np.float32)
        worth = np.where(good, log(high / low), log((1 - high) / (1 - low)))
        self.gains = np.where(up, worth, -worth)
        """The nats saved on each row if the plane holds there."""

    def best(self, starts: list[Cut]) -> Cut:
        """The best plane near any start, with a feature more or fewer than the first of them."""
        trials = [dict(zip(cut.support, cut.normal, strict=True)) for cut in starts]
        offsets = [cut.offset for cut in starts]
        if self.space.mixable[starts[0].support[0]]:
            first = trials[0]
            weakest = sorted(first, key=lambda k: abs(first[k]))[: MOST_DROPS * (len(first) > 1)]
            trials += [{k: v for k, v in first.items() if k != drop} for drop in weakest]
            trials += [first | dict.fromkeys(new, 0.0) for new in self._promising(starts[0])]
            offsets += [offsets[0]] * (len(trials) - len(offsets))
        width = max(map(len, trials))
        inputs = np.zeros((len(trials), width + 1, len(self.rows)))
        planes = np.zeros((len(trials), width + 1))
        inputs[:, -1], planes[:, -1] = 1, offsets
        for line, plane, trial in zip(inputs, planes, trials, strict=True):
            line[: len(trial)] = self.space.values[list(trial)][:, self.rows]
            plane[: len(trial)] = list(trial.values())
        normals = self._annealed(inputs, planes)[:, :-1] if width > 1 else planes[:, :-1]
        saved, bounds = self._best_bounds((normals[:, None] @ inputs[:, :-1])[:, 0])
        costs = [self.space.plane_cost(tuple(trial)) for trial in trials]
        k = int(np.argmax(saved - costs))
        return self.space.cut(tuple(trials[k]), normals[k, : len(trials[k])], -float(bounds[k]))

    def _slopes(self, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of each row's log likelihood in its height, and its Fisher information."""
        soft = 0.5 + 0.5 * np.tanh(0.5 * heights)
        chance = self.base + self.rise * soft
        slope = self.rise * soft * (1 - soft)
        scaled = slope / (chance * (1 - chance))
        return scaled * (self.good - chance), scaled * slope

    def _promising(self, cut: Cut) -> list[list[int]]:
        """Features to add, by a score test: the best columns singly and together, and a curve."""
        space = self.space
        values = space.values[:, self.rows]
        own = np.vstack([values[list(cut.support)], np.ones(len(self.rows))])
        heights = np.append(cut.normal, cut.offset) @ own
        pull, weight = self._slopes(heights * 8 / (heights.std() + 1e-9))
        weighted = own * weight
        cross = values @ weighted.T
        explained = np.linalg.solve(weighted @ own.T + 1e-6 * np.eye(len(own)), cross.T).T
        spread = (values * values) @ weight - (explained * cross).sum(axis=1)
        merit = (values @ pull - explained @ (own @ pull)) ** 2 / (np.abs(spread) + 1e-4)
        merit[~space.mixable] = merit[list(cut.support)] = 0
        columns = [k for k in np.argsort(-merit[: space.columns])[:NEW_COLUMNS] if merit[k] > 1]
        added = [[int(k)] for k in columns]
        if len(columns) > 1 and merit[columns[-1]] > 4:
            added.append([int(k) for k in columns])
        curve = int(merit.argmax())
        if curve >= space.columns and merit[curve] > 6:
            added.append([curve])
        return added

    def _annealed(self, inputs: Reals, planes: Reals) -> Reals:
        """Fisher scoring on ever sharper sigmoids, for all trials at once."""
        means = inputs.mean(axis=2)
        moments = inputs @ inputs.transpose(0, 2, 1) / inputs.shape[2]
        moments += 1e-6 * np.eye(inputs.shape[1])
        scatter = moments - means[:, :, None] * means[:, None, :]
        lines = inputs.astype(np.float32)
        across = np.ascontiguousarray(lines.transpose(0, 2, 1))
        column = planes[:, :, None]
        for sharpness in SHARPNESS:
            outward = scatter @ column
            length = np.sqrt(np.abs((outward * column).sum(axis=1, keepdims=True))) + 1e-12
            column, outward = column * (sharpness / length), outward / length
            pull, weight = self._slopes(column.astype(np.float32).transpose(0, 2, 1) @ lines)
            # The schedule sets the sharpness, so a step may turn the plane but not stretch it.
            curvature = (lines * weight) @ across + 1e3 * outward * outward.transpose(0, 2, 1)
            damping = moments * (4 / sharpness**1.5)
            column = column + np.linalg.solve(curvature + damping, lines @ pull.transpose(0, 2, 1))
        lengths = np.linalg.norm(column[:, :-1], axis=1) + 1e-12
        return np.asarray(column[:, :, 0] / lengths)

    def _best_bounds(self, heights: Reals) -> tuple[Reals, Reals]:
        """For each line of heights, the most nats that a bound saves, and that bound."""
        order = np.argsort(-heights, axis=1)
        ordered = np.take_along_axis(heights, order, axis=1)
        saved = np.cumsum(self.gains[order], axis=1)[:, :-1]
        saved[ordered[:, :-1] - ordered[:, 1:] < 1e-9] = -np.inf
        line, last = np.arange(len(heights)), saved.argmax(axis=1)
        return saved[line, last], (ordered[line, last] + ordered[line, last + 1]) / 2

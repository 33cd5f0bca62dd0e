"""Soft programs fitted by gradient descent, which find planes that matter only in combination."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unwritten.learning.preferences.search.draft import Vote
from unwritten.learning.preferences.search.space import Cut, Space

Floats = NDArray[np.float32]
PLANES, TERMS = 14, 10
STEPS, BATCH = 400, 192
RATE = 0.08
NOISE = 0.03
FALSE_FLAG = -4.0
"""The logarithm that stands for a Boolean literal that fails."""
PLANE_PENALTY, GATE_PENALTY = 0.0007, 0.002
OPEN_GATE = 0.25


@dataclass(frozen=True)
class SoftPrograms:
    """Two soft disjunctions, one for the good rows and one for the bad, fitted side by side.

    A literal is a sigmoid of a plane, or a flag. A term multiplies the literals, each raised to
    a gate between 0 and 1, and the terms are joined by noisy-or.
    """

    planes: Floats
    gates: Floats

    def gradients(self, reals: Floats, flags: Floats, wanted: Floats) -> tuple[Floats, Floats]:
        count = self.planes.shape[1]
        heights = np.clip(self.planes @ reals, -30, 30)
        fails = 1 / (1 + np.exp(heights))
        log_fails = np.log(fails)
        logs = np.concatenate([log_fails + heights, log_fails, np.stack([flags, flags])], axis=1)
        terms = 0.999 * np.exp(np.maximum(self.gates @ logs, -30))
        none = np.prod(1 - terms, axis=1, keepdims=True)
        chance = 1 - NOISE - (1 - 2 * NOISE) * none
        blame = (chance - wanted) / (chance * (1 - chance)) * none / reals.shape[1]
        by_term = blame * terms / (1 - terms)
        by_log = self.gates[:, :, : 2 * count].transpose(0, 2, 1) @ by_term
        by_height = by_log[:, :count] * fails - by_log[:, count:] * (1 - fails)
        by_plane = by_height @ reals.T
        normals = self.planes[:, :, :-1]
        lengths = np.sqrt((normals * normals).sum(axis=2, keepdims=True)) + 1e-6
        by_plane[:, :, :-1] += PLANE_PENALTY * (np.sign(normals) + normals / lengths)
        return by_plane, by_term @ logs.transpose(0, 2, 1) + GATE_PENALTY


def soft_votes(space: Space, random: np.random.Generator) -> list[list[Vote]]:
    """The terms of a soft program for each label, made hard."""
    sample = space.sample
    reals = np.vstack([space.values[: space.columns].clip(-5, 5), np.ones(space.size)])
    flags = FALSE_FLAG * np.hstack([~sample.flags, sample.flags]).T
    table = np.vstack([reals, flags, sample.good, ~sample.good]).T.astype(np.float32)
    count = PLANES if space.columns and space.caps.allow(planes=1) else 0
    if not (literals := 2 * count + len(flags)):
        return [[], []]
    soft = SoftPrograms(
        random.normal(0, 1.5 / np.sqrt(len(reals)), (2, count, len(reals))).astype(np.float32),
        (random.random((2, TERMS, literals)) ** 3 * min(12 / literals, 1)).astype(np.float32),
    )
    # Batches hold as many good rows as bad, or a rare label would be written off as noise.
    goods, bads = np.flatnonzero(sample.good), np.flatnonzero(~sample.good)
    draws = np.hstack([random.choice(rows, (STEPS, BATCH // 2)) for rows in (goods, bads)])
    states = [(p, np.zeros_like(p), np.zeros_like(p)) for p in (soft.planes, soft.gates)]
    for step, rows in enumerate(draws, start=1):
        batch = np.ascontiguousarray(table[rows].T)
        gradients = soft.gradients(batch[: len(reals)], batch[len(reals) : -2], batch[-2:, None])
        rate = RATE * min(1, 3.05 - 3 * step / STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for (values, mean, square), gradient, pace in zip(states, gradients, (2, 0.4), strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            values -= rate * pace * mean / (np.sqrt(square) + 1e-8)
        np.clip(soft.gates, 0, 1, out=soft.gates)
    return [
        _hardened(space, planes, gates, weight)
        for planes, gates, weight in zip(soft.planes, soft.gates, (1, -1), strict=True)
    ]


def _hardened(space: Space, planes: Floats, gates: Floats, weight: int) -> list[Vote]:
    cuts = [_sparse_cut(space, plane) for plane in planes]
    literals = [
        (cut, holds) for kind in (cuts, space.flags) for holds in (True, False) for cut in kind
    ]
    votes: list[Vote] = []
    used: set[Cut] = set()
    for line in gates:
        vote = Vote((), weight)
        for literal in np.argsort(-line)[: np.count_nonzero(line > OPEN_GATE)]:
            cut, holds = literals[literal]
            if cut is None or (cut, not holds) in vote.sides:
                continue
            planes_then = used | {cut} if cut.flag is None else used
            if space.caps.allow(len(planes_then), len(vote.sides) + 1):
                vote, used = vote.adding((cut, holds)), planes_then
        votes.append(vote)
    return votes


def _sparse_cut(space: Space, plane: Floats) -> Cut | None:
    sizes = np.abs(plane[:-1])
    if sizes.max() < 0.3:
        return None
    support = np.flatnonzero(sizes > 0.15 * sizes.max())
    return space.cut(tuple(support.tolist()), plane[support].astype(np.float64), float(plane[-1]))

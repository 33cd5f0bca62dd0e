"""Rules on who meets whom in a league, where `match[round, home, away]` counts the games."""

from __future__ import annotations

from unwritten.language.build import ZERO, plus
from unwritten.language.english.claims import Bound, Claim, Loops, Unsaid, bounded
from unwritten.language.english.extents import Survey
from unwritten.language.english.shapes import cells_in, summands
from unwritten.language.english.states import is_league
from unwritten.language.english.words import plural
from unwritten.language.nodes import Arithmetic, Compare, Const, Fold, Index, Node, Size, Var
from unwritten.language.trees import is_fixed


def say(claim: Claim) -> str:
    match cells_in(claim.body):
        case [Var(name, (_, Index(), Index())) as game, *_] if is_league(name, claim.signature):
            pass
        case _:
            raise Unsaid
    measure, bound = bounded(claim.body)
    if not is_fixed(bound.limit):
        return claim.finish(_mirrored(claim, game))
    if isinstance(measure, Fold) and measure.aggregate == "sum":
        return claim.finish(_games(claim, game, measure.body, Loops(measure), bound))
    return claim.finish(_games(claim, game, measure, Loops(), bound))


def _games(claim: Claim, game: Var, term: Node, inner: Loops, bound: Bound) -> str:
    """How many games there are: of all, of one team or between two."""
    time, home, away = game.at
    terms = list(summands(term))
    either_way = terms == [(1, game), (1, Var(game.name, (time, away, home)))]
    if not either_way and terms != [(1, game)]:
        raise Unsaid
    others = _take_unequal(claim, home, away) or _take_unequal(inner, home, away)
    survey, teams = Survey(claim, inner), Size(game.name, 1)
    when, host = survey.extent(time, Size(game.name, 0)), survey.extent(home, teams, "its")
    guest = host if home == away else survey.extent(away, teams, "its")
    survey.close()
    team, kinds = host.noun, (host.kind, guest.kind)
    if host.filtered or guest.filtered or claim.named or not {*kinds} <= {"each", "all"}:
        raise Unsaid
    if home == away:
        if not bound.is_none or when.kind not in ("each", "all") or when.filtered or others:
            raise Unsaid
        return f"no {team} plays itself"
    if kinds == ("all", "all") and not either_way:
        return f"there are {claim.quantity(bound, 'game')} {when.place or 'in all'}"
    if kinds == ("each", "each"):
        claim.owners.clear()
        other = f"each other {team}" if others else f"each {team}, itself included,"
        verb = f"{'meets' if either_way else 'hosts'} {other}"
        if not others and bound.high is None and bound.relation == "<=" and not either_way:
            return f"no {team} hosts the same {team} {claim.times(bound.opposite, when.place)}"
    elif either_way and kinds != ("all", "all"):
        verb = "plays"
    elif not either_way:
        verb = "plays at home" if host.kind == "each" else "plays away"
    else:
        raise Unsaid
    return f"each {team} {verb} {claim.times(bound, when.place)}"


def _take_unequal(source: Loops, one: Node, other: Node) -> bool:
    for condition in (Compare("!=", one, other), Compare("!=", other, one)):
        if condition in source.conditions:
            source.conditions.remove(condition)
            return True
    return False


def _mirrored(claim: Claim, game: Var) -> str:
    time, home, away = game.at
    rounds, teams = Size(game.name, 0), Size(game.name, 1)
    half = Arithmetic("//", rounds, Const(2))
    _take_unequal(claim, home, away)
    for at, length in zip(game.at, list[Node]((half, teams, teams)), strict=True):
        if not isinstance(at, Index) or not claim.runs(claim.take(at.name), ZERO, length):
            raise Unsaid
    for later, how in (((away, home), ", with home and away swapped"), ((home, away), "")):
        if claim.body == Compare("==", game, Var(game.name, (plus(time, half), *later))):
            noun = plural(claim.signature[game.name].axes[0] or "")
            return f"the second half of the {noun} repeats the first{how}"
    raise Unsaid

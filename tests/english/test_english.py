from collections import defaultdict

import pytest

from tests import corpus
from tests.grammar_rules import INSTANCES, drawn, rules_on
from unwritten.evaluation.program import evaluate
from unwritten.evaluation.scope import Scope
from unwritten.language.english import to_english
from unwritten.language.parser import parse_term
from unwritten.language.printer import to_text
from unwritten.language.signature import Signature, Symbol


def parameters(**axes):
    return tuple(Symbol(name, "parameter", own) for name, own in axes.items())


WARD = Signature(
    (
        *INSTANCES["ward"].signature.symbols,
        *parameters(most=("nurse",), least=("nurse",), cover=("shift",)),
    )
)
ROTA = Signature(
    (
        Symbol("person", "variable", ("day", "role"), ("Ann", "Bo"), noun="person"),
        Symbol("title", "parameter", ("role",), ("Lead",)),
    )
)
LEAGUE = INSTANCES["league"].signature
PUZZLE = Signature(
    (
        Symbol("x", "variable", (None,)),
        Symbol("grid", "variable", (None, None)),
        Symbol("other", "variable", (None, None)),
        Symbol("cost", "variable"),
        Symbol("teams", "groups"),
        *parameters(size=(None,), length=(None, None), zone=(None, None), limit=()),
        *parameters(**{"edges.a": (None,), "edges.b": (None,)}),
    )
)
COLUMNS = Signature(
    (*(Symbol(n, "variable") for n in "abc"), Symbol("kind", "variable", labels=("p", "q")))
)

# Each rule is followed by its English. Indented lines continue a rule.
SAID = {
    WARD: """
all(shift[n, d] != "N" or shift[n, d + 1] != "E" for n in nurse for d in range(len(day) - 1))
> No nurse works E the day after N.
all(not (shift[n, d - 1] == "N" and shift[n, d] == "E") for n in nurse for d in range(1, len(day)))
> No nurse works E the day after N.
all((shift[n, d] == "N") + (shift[n, d + 1] == "N") <= 1 for n in nurse
    for d in range(len(day) - 1))
> No nurse works N 2 days running.
all(shift[n, d] != "N" or shift[n, d + 2] == "off" for n in nurse for d in range(len(day) - 2))
> No nurse works 2 days after N.
all(shift[n, d] != "N" or shift[n, d + 1] in ("N", "off") for n in nurse
    for d in range(len(day) - 1))
> The day after N, each nurse works N or is off.
all(shift[n, d] == "off" or shift[n, d + 1] != "off" or shift[n, d + 2] == "off" for n in nurse
    for d in range(len(day) - 2))
> No nurse has a single day off.
all(shift[n, d] != "N" or shift[n, d + 1] != "off" or shift[n, d + 2] != "E" for n in nurse
    for d in range(len(day) - 2))
> No nurse has N, then a day off, then E.
all(shift[n, d] != "N" or shift[n, d + 1] == "off" or shift[n, d + 2] == "off" for n in nurse
    for d in range(len(day) - 2))
> No nurse has N, then 2 working days.
all(count(any(shift[n, d] == v for n in nurse) for v in values(shift)) == 3 for d in day)
> Each day has exactly 3 different shifts, off included.
all(count(shift[n, d] == "N" for n in nurse) == 1 for d in day)
> Each day has exactly 1 nurse on N.
all(count(shift[n, d] == "E" for n in nurse) >= 3 for d in day if weekday[d] not in ("Sat", "Sun"))
> Each weekday has at least 3 nurses on E.
all(count(shift[n, d] == "E" for n in nurse if grade[n] == "senior") >= 1 for d in day
    if weekday[d] in ("Sat", "Sun"))
> Each Saturday and Sunday has at least 1 nurse on E whose grade is senior.
all(count(shift[n, d] == v for n in nurse) >= cover[v] for v in values(shift) for d in day)
> For each shift (off included), each day has at least as many nurses on that shift as that
    shift's cover.
all(count(shift[n, d] != "off" for d in day) <= most[n] for n in nurse)
> No nurse works more days than their most.
all(2 <= count(shift[n, d] == "N" for d in day) <= 5 for n in nurse)
> Each nurse works N on between 2 and 5 days.
all(count(shift[n, d] == "off" for d in day if week[d] == w) >= 2 for n in nurse
    for w in values(week))
> Each nurse has at least 2 days off in each week.
all(count(shift[n, d] == "N" for d in range(s, s + 7)) <= 3 for n in nurse
    for s in range(len(day) - 6))
> No nurse works N on more than 3 days in any 7 days running.
all(count(any(shift[n, d] != "off" for d in day if week[d] == w and weekday[d] in ("Sat", "Sun"))
    for w in values(week)) <= 2 for n in nurse)
> No nurse works on more than 2 weekends.
all(count(any(shift[n, d] != "off" for d in day if week[d] == w and weekday[d] in ("Mon", "Fri"))
    for w in values(week)) <= 2 for n in nurse)
> No nurse works on a Monday or Friday in more than 2 weeks.
all(longest_run(shift[n, d] != "off" for d in day) <= 5 for n in nurse)
> No nurse works more than 5 days running.
all(shortest_run(shift[n, d] == "off" for d in day) >= least[n] for n in nurse)
> Each nurse's days off come in runs of at least their least, except at the start or end.
all(least[n] <= sum(hours[shift[n, d]] for d in day) <= most[n] for n in nurse)
> Each nurse's hours add up to between their least and their most.
all(shift[n, d] != "N" for n in nurse for d in day if grade[n] == "junior" and weekday[d] == "Fri")
> No nurse whose grade is junior works N on a Friday.
count(shift[n, d] == "N" and shift[n, d + 1] == "off" for n in nurse for d in range(len(day) - 1))
> The number of times that a nurse is off the day after N.
count(any(shift[n, d] != "off" for d in day if week[d] == w and weekday[d] in ("Sat", "Sun"))
    for n in nurse for w in values(week))
> The number of weekends on which a nurse works.
max(count(shift[n, d] == "N" for d in day) for n in nurse)
    - min(count(shift[n, d] == "N" for d in day) for n in nurse)
> The gap between the greatest and the least number of days that any one nurse works N.
(max(count(shift[n, d] != "off" for d in day) for n in nurse)
    - min(count(shift[n, d] != "off" for d in day) for n in nurse)) <= 4
> The number of days that a nurse works varies by at most 4.
all(count(shift[n, d] != "off" for d in day) >= 12 * len(day) // 31 for n in nurse)
> Each nurse works at least about 38.7% of the days.
all(3 * len(day) // 30 <= count(shift[n, d] == "E" for d in day) <= (14 * len(day) + 27) // 28
    for n in nurse)
> Each nurse works E on between about 10% and 50% of the days.
all(sum(hours[shift[n, d]] for d in day) <= 2 * len(day) // 5 for n in nurse)
> Each nurse's hours add up to at most about 40% of the number of days.
count(shift[n, d] != shift[n, d + 1] for n in nurse for d in range(len(day) - 1))
> The number of times that a nurse changes shift (off included) from one day to the next.
count((shift[n, d] == "N") == (shift[n, d + 1] == "N") for n in nurse
    for d in range(len(day) - 1))
> The number of times that a nurse is on N on both or neither of two days running.
sum(hours[shift[n, d]] for n in nurse for d in day if weekday[d] == "Sun")
> The total hours of the nurses on Sundays.
all(2 <= count(shift[n, d] == "N" for d in day) <= most[n] for n in nurse)
> Each nurse works N on at least 2 days and at most their most.
all(1 <= count(shift[n, d] != "off" for d in day) <= 3 * len(day) // 4 for n in nurse)
> Each nurse works at least 1 day and at most about 75% of the days.
sum(max(0, count(shift[n, d] == "E" for n in nurse) - 2) for d in day)
> How far the number of nurses on E on a day goes above 2, added up.
""",
    ROTA: """
all(alldifferent(person[d, r] for r in role) for d in day)
> On each day, no person appears twice.
all(count(person[d, r] == p for d in day) <= 4 for r in role for p in values(person))
> In each role, each person appears at most 4 times.
all(person[d, r] != person[d + 1, s] for d in range(len(day) - 1) for r in role for s in role)
> No person on one day appears again on the next.
all(person[d, r] != person[d + 1, r] for r in role for d in range(len(day) - 1))
> In each role, no person appears on two consecutive days.
all(longest_run(person[d, r] == p for d in day) <= 7 for p in values(person) for r in role)
> In each role, each person appears for at most 7 days running.
all(person[d, r] not in ("Ann", "Bo") for d in day for r in role if title[r] == "Lead")
> Ann and Bo never appear in a role whose title is Lead.
""",
    LEAGUE: """
all(match[r, t, t] == 0 for r in round for t in team)
> No team plays itself.
all(sum(match[r, t, u] + match[r, u, t] for u in team) == 1 for r in round for t in team)
> Each team plays exactly once in each round.
all(sum(match[r, t, u] for r in round) == 1 for t in team for u in team if t != u)
> Each team hosts each other team exactly once.
all(match[r, t, u] == match[r + len(round) // 2, u, t] for r in range(len(round) // 2)
    for t in team for u in team)
> The second half of the rounds repeats the first, with home and away swapped.
all(longest_run(any(match[r, t, u] == 1 for u in team) for r in round) <= 2 for t in team)
> No team plays at home more than 2 rounds running.
all(count(any(match[r, u, t] == 1 for u in team) == any(match[r + 1, u, t] == 1 for u in team)
    for r in range(len(round) - 1)) <= 3 for t in team)
> No team has more than 3 breaks (two rounds running that are both away, or both not).
all(any(match[r, u, t] == 1 for u in team) + any(match[r + 1, u, t] == 1 for u in team) >= 1
    for t in team for r in range(len(round) - 1))
> No team goes 2 rounds running without being away.
""",
    PUZZLE: """
all(alldifferent(grid[i, j] for j in columns(grid)) for i in rows(grid))
> In each row, all values of grid differ.
all(alldifferent(grid[i, j] for i in range(s, s + limit) for j in range(t, t + limit))
    for s in range(0, len(grid), limit) for t in range(0, len(columns(grid)), limit))
> In each block of limit by limit cells, all values of grid differ.
sum(grid[i, len(columns(grid)) - i - 1] for i in rows(grid)) == limit
> On the anti-diagonal, the values of grid add up to limit.
all(sum(grid[i, j] for j in columns(grid)) == len(grid) * (highest(grid) + 1) // 2
    for i in rows(grid))
> In each row, the values of grid add up to n * (m + 1) / 2 (rounded down), where n is the number of
    rows of grid and m is the highest possible value of grid.
all(grid[i, j] + grid[i, j + 1] + grid[i, j + 2] >= 1 for i in rows(grid)
    for j in range(len(columns(grid)) - 2))
> In each row, in any 3 adjacent columns, the values of grid add up to at least 1.
alldifferent(x[i] - i for i in indices(x))
> All values of x[i] - i differ.
alldifferent(x[j] - x[i] for i in indices(x) for j in range(i + 1, len(x)))
> The steps between any two values of x all differ.
all(x[i] < x[i + 1] for i in range(len(x) - 1))
> The values of x always rise from one position to the next.
all(x[i + 1] <= x[i] for i in range(len(x) - 1))
> The values of x never rise from one position to the next.
all(abs(x[i + 2] - x[i]) >= 2 for i in range(len(x) - 2))
> Any two values of x that are 2 places apart differ by at least 2.
all(grid[i, j + 1] - grid[i, j] == i + 2 for i in rows(grid) for j in range(len(columns(grid)) - 1))
> In each row i, from one column to the next, grid rises by exactly i + 2.
all(count(grid[i, j] == grid[i, k] for i in rows(grid)) <= 1 for j in columns(grid)
    for k in range(j + 1, len(columns(grid))))
> Any two columns of grid agree in at most 1 row.
all([grid[i + 1, j] for j in columns(grid)] <= [grid[i, j] for j in columns(grid)]
    for i in range(len(grid) - 1))
> The rows of grid are in reverse dictionary order.
all(grid[i, j] + length[i, j] <= grid[k, m] or grid[k, m] + length[k, m] <= grid[i, j]
    for c in values(zone) for i in rows(grid) for j in columns(grid) for k in rows(grid)
    for m in columns(grid) if zone[i, j] == c and zone[k, m] == c and (i < k or i == k and j < m))
> Among the cells with the same zone, no two cells overlap, where each begins at grid and lasts for
    length.
alldifferent(grid[i, j] * len(values(other)) + other[i, j] for i in rows(grid)
    for j in columns(grid))
> No combination of grid and other appears twice.
all(sum(size[i] * (x[i] == v) for i in indices(x)) <= limit for v in values(x))
> The total size for each value of x is at most limit.
all(count(x[i] == v for i in indices(x)) == size[v] for v in values(x))
> Each value of x appears exactly as many times as its size.
cost == max(x[i] for i in indices(x))
> cost is the largest value of x.
circuit(x[i] for i in indices(x))
> Following x from each position to the next makes one round trip.
all(sum(teams[g][k] for k in indices(teams[g])) <= 1 for g in indices(teams))
> In each group of teams, the values add up to at most 1.
all(x[edges.a[e]] != x[edges.b[e]] for e in indices(edges.a))
> For each row of the table edges, x[a] differs from x[b].
all(x[x[i]] == i for i in indices(x))
> For each position i of x, x[x[i]] is i.
""",
    COLUMNS: """
(a == 1) + (b == 1) + (c == 1) == 2
> Exactly 2 of a, b and c are 1.
(a == 1) + (b > 3) + (kind == "q") >= 2
> At least 2 of these hold: a is 1; b is more than 3; kind is q.
0.5 <= a <= 2 and b + 1.7 * c >= -1.6
> a is between 0.5 and 2, and b + 1.7 * c is at least -1.6.
a == 1 and b == 1 and c == 1
> a, b and c are all 1.
a <= 0.123456789
> a is at most about 0.123457.
""",
}


def pairs():
    for signature, block in SAID.items():
        lines = block.replace("\n    ", " ").strip().splitlines()
        for text, english in zip(lines[::2], lines[1::2], strict=True):
            yield pytest.param(signature, text, english.removeprefix("> "), id=english[2:50])


@pytest.mark.parametrize(("signature", "text", "english"), list(pairs()))
def test_a_sentence_is_said_as_its_user_would(signature, text, english):
    assert to_english(parse_term(text, signature), signature) == english


@pytest.mark.parametrize(
    "text",
    [
        'all(shift[n, d] != "N" or shift[n, d + 1] != "E" for n in nurse for d in range(5))',
        'all(shift[n, d] != "N" or shift[n, d + 1] != "E" for n in range(1, len(nurse)) '
        "for d in range(len(day) - 1))",
        'all(shift[n, d] != "N" or shift[n, d + 1] != "E" for n in nurse '
        "for d in range(len(day) - 1) if n != d)",
    ],
)
def test_an_idiom_never_leaves_out_where_a_rule_stops(text):
    assert to_english(parse_term(text, WARD), WARD) != "No nurse works E the day after N."


@pytest.mark.parametrize("name", INSTANCES)
def test_rules_of_the_grammar_read_alike_only_if_they_mean_the_same(name):
    instance, alike = INSTANCES[name], defaultdict(set)
    for rule in rules_on(name, 1500):
        alike[to_english(rule, instance.signature)].add(rule)
    values = drawn(instance, 200, seed=1)
    for english, rules in alike.items():
        assert english.endswith(".") and "  " not in english
        meanings = {evaluate(r, Scope(instance), values).tobytes() for r in rules if len(rules) > 1}
        assert len(meanings) < 2, [english, *(to_text(rule, instance.signature) for rule in rules)]


def test_every_sentence_of_the_corpus_has_its_own_words():
    signature = corpus.INSTANCE.signature
    said = {to_english(parse_term(text, signature), signature) for text in corpus.SENTENCES}
    assert len(said) == len(corpus.SENTENCES)


def test_a_name_with_a_line_break_stays_on_one_line():
    signature = Signature((Symbol("x", "variable", labels=("a\nb", "c")),))
    assert to_english(parse_term('x == "a\\nb"', signature), signature) == "x is a b."

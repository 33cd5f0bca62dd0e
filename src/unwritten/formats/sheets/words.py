"""The words that schedules are headed with. Those for days and months are from Babel."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from unwritten.formats.tables import Cell, key_of

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

NAMES_FILE = Path(__file__).with_name("calendar") / "names.json"
_NAMES = msgspec.json.decode(NAMES_FILE.read_bytes())
WEEKS: list[dict[str, list[int]]] = _NAMES["weekdays"]
"""For each language, the days that a name or a short form of one may mean. Monday is 0."""
MONTHS: dict[str, int] = _NAMES["months"][0]
"""The month that a name or a short form of one means. January is 1."""
FORMS: list[list[list[str]]] = _NAMES["years"]
"""For each language the twelve months: alone and within a date, in full and then short."""
YEARS = [forms[0] for forms in FORMS]

WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0e31-\u0e4e])+")
"""Letters, with the accents and vowel signs that belong to them."""


@lru_cache(maxsize=2**14, typed=True)
def plain(cell: Cell) -> str:
    """The cell's key without accents."""
    key = key_of(cell)
    if key.isascii():
        return key
    letters = unicodedata.normalize("NFD", key)
    return "".join(c for c in letters if not unicodedata.category(c).startswith("M"))


def _set(text: str) -> frozenset[str]:
    return frozenset((text if text.isascii() else plain(text)).split())


UNITS = {
    **dict.fromkeys(_set("day d tag jour dia giorno dag dzien"), "day"),
    **dict.fromkeys(_set("week wk w kw woche semaine semana settimana tydzien"), "week"),
    **dict.fromkeys(_set("round r matchday"), "round"),
    **dict.fromkeys(_set("period p"), "period"),
    **dict.fromkeys(_set("slot t"), "slot"),
}
"""What may stand before the number in a heading, and the axis that it makes."""

PROFESSIONS = _set(
    "nurse doctor physician employee worker carer midwife resident agent driver guard officer "
    "operator volunteer teacher engineer technician pharmacist member"
)
ROLES = {
    "person": PROFESSIONS
    | _set(
        "person people name staff who surname assignee mitarbeiter mitarbeiterin pflegekraft nom "
        "employe nombre empleado nome naam medewerker pracownik nazwisko namn navn"
    ),
    "shift": _set("shift code duty assignment schicht dienst service turno zmiana skift vagt vakt"),
    "role": _set("role post position task station job rolle funktion poste puesto ruolo rol"),
    "date": _set("date day when datum tag jour fecha dia data giorno dag dzien dni dato"),
    "round": _set(
        "round matchday matchweek gameweek week wk gw rd spieltag runde journee jornada giornata "
        "ronde speelronde kolejka rodada omgang"
    ),
    "home": _set(
        "home hometeam host heim heimmannschaft domicile local casa thuis gospodarz mandante hemma"
    ),
    "away": _set(
        "away awayteam visitor visiting guest gast gastmannschaft auswarts exterieur visitante "
        "ospite trasferta uit gosc borta"
    ),
}
"""For each role that a column can have, the words that head it."""

ASIDES = _set(
    "total subtotal sum count cover coverage required needed demand hours note comment remark key "
    "legend holiday event summe gesamt anzahl bemerkung notiz legende feiertag totale totaal suma "
    "razem uwagi week weekday month date"
)
"""These head a line that is no person."""

TARGETS = _set(
    "required needed demand target contract contracted budget min max minimum maximum most least "
    "limit soll bedarf norm norma"
)
"""These head figures that are asked for, and are no count of the grid."""

TOTALS = _set("total subtotal sum summe gesamt razem suma totaal")
TRAITS = _set(
    "grade band fte wte id no nr phone tel mobile ext rate pay level skill team group ward start "
    "started since entitlement allowance"
)
"""These head figures that describe a person, whatever the period."""

DATES = _set(
    "date start started end since until from joined hired left born birth birthday dob expiry "
    "expire datum eintritt seit bis debut depuis fecha data"
)
"""These head a column of dates."""
SHIFTS = _set(
    "early late night day evening morning afternoon long call oncall am pm off leave backup "
    "primary secondary fruh spat nacht fruhdienst spatdienst nachtdienst matin soir nuit manana "
    "tarde noche"
)
LEAVE = _set(
    "al a/l s/l leave holiday hol vacation vac pto sick sickness absent absence maternity urlaub "
    "krank elternzeit conge conges maladie ferie malattia permesso vacaciones baja permiso "
    "licencia incapacidad ferias verlof vakantie ziek urlop l4 semester sjuk loma отпуск "
    "年假 病假 事假 请假 産休 有休 年休"
)
REST = _set(
    "d/o rdo repos descanso libre libranza riposo folga vrij wolne ledig выходной 休 休息 休み 公休"
)
"""Other words for a day off. Unlike those in `OFF`, they are named in a note."""
NIGHTS = _set("n night nacht nachtdienst nd nuit noche notte noite noc natt nat ночь 夜 夜班 夜勤")
HOURS = _set(
    "hour hr h std length duration minute min stunden dauer heure duree hora ore uren godziny"
)
FROM = _set("from start starts begin in von beginn debut desde inicio dalle van od")
UNTIL = _set("to till until end ends finish out bis ende fin hasta alle tot do")
"""These head the times at which a shift starts, and ends."""
JOINED = _set("start started starting joined joins hired first since eintritt seit depuis")
LEFT = _set("end ended left leaves leaving last austritt")
MARKS = _set("request requested wish wished changed swapped provisional confirmed wunsch geandert")
"""In a key, these say something about a cell, and name no shift."""
HOLIDAYS = _set("holiday closed feiertag ferie festivo feriado feestdag swieto helgdag")
DESCRIPTIONS = _set(
    "age year yrs seniority experience band grade level room id no nr number phone tel mobile ext "
    "salary pay rate postcode zip floor locker alter zimmer edad"
)
"""These head numbers in a side table that describe somebody, and limit nothing."""
QUANTITIES = HOURS | SHIFTS | _set("shift duty weekend week run rest")
"""Beside one of these, they head an amount after all: `number of nights`."""

RESULTS = _set(
    "score result goal point winner attendance ft ht fthg ftag ftr hg ag ergebnis tore resultat "
    "resultado risultato uitslag wynik"
)
TEAMS = _set("team club name mannschaft verein equipe equipo squadra")
SECTIONS = _set("team ward unit group band grade staff department gruppe equipe zespoł")
RANKS = PROFESSIONS | _set(
    "senior junior assistant trainee student consultant registrar intern manager supervisor "
    "leader agency bank"
)
"""In the plural, these head a section."""
NAME_PARTS = _set("first last given family forename surname firstname lastname vorname nachname")
BYES = _set("bye free rest spielfrei frei exempt descansa riposo vrij pauza -") | {""}
OFF = _set("off - -- . 0 free frei rest") | {"", "day off"}
"""What means "off" without being named so."""

YES = _set("yes y true x ja oui si tak wahr vrai ✓ ✔")
NO = _set("no n false nein non nee nie falsch faux -") | {""}


@lru_cache(maxsize=2**14, typed=True)
def words_in(cell: Cell) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", plain(cell)))


def says(cell: Cell, vocabulary: frozenset[str]) -> bool:
    """Whether one of the cell's words is in the vocabulary, in the singular or the plural."""
    return any(w in vocabulary or w.removesuffix("s") in vocabulary for w in words_in(cell))


def says_only(cell: Cell, vocabulary: frozenset[str]) -> bool:
    """Whether the cell has words, all of them in the vocabulary, and no number."""
    words = words_in(cell)
    known = bool(words) and all(says(word, vocabulary) for word in words)
    return known and not any(map(str.isdigit, plain(cell)))


def employment_end(title: Cell) -> int:
    """-1 for the heading of the day on which people start, 1 for that of their last, or else 0.

    A bare `from` or `to` may as well head their leave.
    """
    contract = _set("contract employment employed")
    for sign, own, loose in ((-1, JOINED, FROM), (1, LEFT, UNTIL)):
        meant = says(title, own) or (says(title, loose) and says(title, contract))
        if meant and says_only(title, own | loose | contract | ROLES["date"] | {"of"}):
            return sign
    return 0


@cache
def whole_months() -> frozenset[str]:
    return frozenset(plain(name) for forms in FORMS for year in forms[:2] for name in year)


def is_split_name(one: Cell, other: Cell) -> bool:
    """Whether two headings stand over a first name and a surname."""
    both = all("name" in key_of(title) for title in (one, other))
    return both and (says(one, NAME_PARTS) or says(other, NAME_PARTS))

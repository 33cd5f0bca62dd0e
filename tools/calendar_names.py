"""Write the names of days and months from Babel into the package: `make names`.

Babel needs some milliseconds to load each language, and a sheet may be in any. So the package
ships this extract, which loads at once.
"""

import json
import re
from itertools import product

from babel import Locale

from unwritten.formats.sheets.words import NAMES_FILE, plain

CLIPPED = ["en", "de", "fr", "es", "it", "nl", "pl", "pt", "sv", "da", "nb"]
"""In these, any start of a name counts as well. Where two languages clash, the earlier wins."""
OTHERS = [
    "ru",
    "uk",
    "be",
    "bg",
    "sr",
    "mk",
    "el",
    "tr",
    "fi",
    "et",
    "lv",
    "lt",
    "cs",
    "sk",
    "sl",
    "hr",
    "hu",
    "ro",
    "ca",
    "gl",
    "eu",
    "is",
    "ga",
    "cy",
    "sq",
    "af",
    "id",
    "ms",
    "sw",
    "ar",
    "fa",
    "he",
    "hi",
    "th",
    "zh",
    "zh_Hant",
    "ja",
    "ko",
]
CUSTOMARY = {
    "en": {"weds": 2},
    "de": {"sonnabend": 5},
    "pl": {"pn": 0, "sb": 5, "ndz": 6},
}
CUSTOMARY_MONTHS = {"mrz": 3, "maerz": 3}
CONTEXTS = ("stand-alone", "format")


def spellings(name, clipped, shortest):
    """The forms in which a name may stand in a heading. One of several words has none."""
    word = plain(name).removesuffix("-feira").strip(".\u05f3")
    if not re.fullmatch(r"[^\W\d_]+", word):
        return []
    return [word[:end] for end in range(shortest, len(word) + 1)] if clipped else [word]


def week_of(language):
    week = {}
    for context, width in product(CONTEXTS, ("wide", "abbreviated", "short", "narrow")):
        for day, name in Locale.parse(language).days[context][width].items():
            for word in spellings(name, language in CLIPPED, 1):
                week.setdefault(word, set()).add(day)
    for name, day in CUSTOMARY.get(language, {}).items():
        for word in spellings(name, True, 1):
            week.setdefault(word, set()).add(day)
    return {word: sorted(days) for word, days in sorted(week.items())}


def years_of(language):
    """The twelve months: alone and within a date, in full and short."""
    months = Locale.parse(language).months
    forms = product(("wide", "abbreviated"), CONTEXTS)
    return [[months[context][width][k] for k in range(1, 13)] for width, context in forms]


def months_of(language):
    meanings = {}
    for year in years_of(language):
        for month, name in enumerate(year, 1):
            for word in spellings(name, language in CLIPPED, 3):
                meanings.setdefault(word, set()).add(month)
    return {word: min(found) for word, found in meanings.items() if len(found) == 1 < len(word)}


if __name__ == "__main__":
    languages = [*CLIPPED, *OTHERS]
    months = {word: k for language in languages[::-1] for word, k in months_of(language).items()}
    sections = {
        "weekdays": [week_of(language) for language in languages],
        "years": [years_of(language) for language in languages],
        "months": [dict(sorted((months | CUSTOMARY_MONTHS).items()))],
    }
    lines = {
        name: ",\n".join(json.dumps(row, ensure_ascii=False, separators=",:") for row in rows)
        for name, rows in sections.items()
    }
    body = ",\n".join(f'"{name}": [\n{rows}\n]' for name, rows in lines.items())
    credit = '"source": "Unicode CLDR (Unicode License v3), through Babel"'
    NAMES_FILE.write_text(f"{{{credit},\n{body}}}\n", encoding="utf-8")

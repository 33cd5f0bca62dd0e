"""Users' names as identifiers of another language, none reserved and no two alike."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from itertools import chain, count

from unwritten.language.signature import Signature


def plain(name: str) -> str:
    """The ASCII letters and digits of a name, joined by underscores, with a letter first."""
    bare = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "_".join(re.findall("[A-Za-z0-9]+", bare))
    return words if words[:1].isalpha() else f"v{words}"


class Identifiers:
    """The same signature and the same requests, in the same order, give the same identifiers."""

    def __init__(
        self, signature: Signature, reserved: Iterable[str], spell_label: Callable[[str], str]
    ) -> None:
        self._taken, self._spell_label = set(reserved), spell_label
        self._given: dict[Hashable, str] = {}
        for symbol in (*signature.variables, *signature.symbols):
            self.symbol(symbol.name)
        for symbol in signature.symbols:
            for text in symbol.labels or ():
                self.label(symbol.name, text)

    def of(self, key: Hashable, *wishes: str) -> str:
        """The identifier for `key`: the first wish that is free, or the last with a number."""
        if key not in self._given:
            numbered = (f"{wishes[-1]}_{k}" for k in count(2))
            name = next(wish for wish in chain(wishes, numbered) if wish not in self._taken)
            self._taken.add(name)
            self._given[key] = name
        return self._given[key]

    def symbol(self, name: str) -> str:
        return self.of(("symbol", name), plain(name), f"{plain(name)}_")

    def part(self, name: str, role: str) -> str:
        """Something that belongs to a symbol: `x_lowest`."""
        return self.of((role, name), f"{plain(name)}_{role}")

    def label(self, owner: str, text: str) -> str:
        wish = self._spell_label(text)
        return self.of(("label", owner, text), wish, self._spell_label(f"{owner}_{text}"))

    def index(self, name: str) -> str:
        return self.of(("index", name), plain(name), f"{plain(name)}_")

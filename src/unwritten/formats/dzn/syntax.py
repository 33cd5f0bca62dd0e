"""The text of a .dzn file as assignments. It is data only: nothing in it is evaluated."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias, TypeVar

from unwritten import limits
from unwritten.errors import InputError, TooLargeError

T = TypeVar("T")
Scalar: TypeAlias = int | float | str | None
"""A truth value is a `bool`, a name or a string is a `str`, and `_` or `<>` is `None`."""
Members: TypeAlias = tuple[int | str, ...] | range
Entry: TypeAlias = Scalar | Members


class Value(NamedTuple):
    entries: list[Entry]
    shape: tuple[int, ...] = ()
    firsts: tuple[int, ...] = ()
    """The first index along each axis, where the file says so."""


class Assignment(NamedTuple):
    value: Value
    place: str
    """The file and the line."""
    text: str


Assignments: TypeAlias = dict[str, Assignment]

_TOKEN = re.compile(
    r"""(?:\s++|%[^\r\n]*+|/\*.*?\*/)*+(?:
    (?P<real>[-+]?[0-9]++(?:\.[0-9]++(?:[eE][-+]?[0-9]++)?|[eE][-+]?[0-9]++))
    |(?P<whole>[-+]?(?:0x[0-9a-fA-F]++|0o[0-7]++|[0-9]++))
    |(?P<name>[^\W\d]\w*+|'[^'\r\n]*+')
    |(?P<string>"(?:[^"\\\r\n]|\\.)*+")
    |(?P<rule>-{5,}+|={5,}+(?:[A-Za-z]++=++)?)
    |(?P<mark>\.\.|<>|\[\||\|\]|/\*|.)
    |(?P<end>))""",
    re.VERBOSE | re.DOTALL,
)
# Most of a file is lists of small whole numbers, which are taken many at a time.
_WHOLES = re.compile(r"(?:[ \t\r\n]*+-?[0-9]{1,15}+,){1,4096}+")
_CONSTANTS: dict[str, Scalar] = {"true": True, "false": False, "_": None, "<>": None}
_MODEL_WORDS = ("int", "float", "bool", "var", "array", "set", "enum", "constraint", "include")
_ESCAPES = {"n": "\n", "t": "\t"}


def parse(text: str, source: str) -> list[Assignments]:
    """The assignments in a file. A solver's output has several sets, between lines of dashes."""
    return _Parser(text, source).file()


class _Parser:
    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.known: Assignments = {}
        self.room = limits.DZN_VALUES
        self.kind, self.token, self.start, self.end = "", "", 0, 0
        self._lines, self._ending = (0, 1), "\n" if "\n" in text else "\r"
        self.advance()

    def advance(self, position: int | None = None) -> str:
        """Move to the next token, and return the one passed."""
        passed, self.before = self.token, self.end
        found = _TOKEN.match(self.text, self.end if position is None else position)
        assert found and found.lastgroup
        self.kind, self.token = found.lastgroup, found[found.lastgroup]
        self.start, self.end = found.span(self.kind)
        return passed

    def place(self, position: int) -> str:
        counted, line = self._lines if self._lines[0] <= position else (0, 1)
        self._lines = position, line + self.text.count(self._ending, counted, position)
        return f"{self.source}, line {self._lines[1]}"

    def error(self, cause: str, position: int | None = None) -> InputError:
        return InputError(f"{self.place(self.start if position is None else position)}: {cause}")

    def unexpected(self, wanted: str) -> InputError:
        if self.token in ("/*", '"', "'"):
            return self.error(f"The {self.token} here is never closed.")
        found = "the end of the file" if self.kind == "end" else f"{self.token[:30]!r}"
        sums = self.token.startswith(tuple("+-*/")) or self.token in ("div", "mod")
        hint = " Only values are read, so write the result of a calculation." if sums else ""
        return self.error(f"Expected {wanted}, and found {found}.{hint}")

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def expect(self, token: str, wanted: str = "") -> None:
        if not self.accept(token):
            raise self.unexpected(wanted or repr(token))

    def spend(self, values: int) -> None:
        self.room -= values
        if self.room < 0:
            raise TooLargeError(
                f"{self.place(self.start)}: The file holds more than {limits.DZN_VALUES:,} values."
            )

    def file(self) -> list[Assignments]:
        parts = [self.known]
        while self.kind != "end":
            if self.kind == "rule":
                if status := self.token.strip("=-"):
                    raise self.error(f"The solver gave no solution: {status}.")
                self.advance()
                self.known = {}
                parts.append(self.known)
            elif not self.accept(";"):
                self.assignment()
        return [part for part in parts if part]

    def assignment(self) -> None:
        start = self.start
        if self.kind != "name":
            raise self.unexpected("a name")
        if self.token in _MODEL_WORDS:
            raise self.error(f"{self.token!r} belongs in a model. Data has the form NAME = VALUE;")
        name = self.advance().strip("'")
        if name in self.known:
            raise self.error(f"{name} is given a value for the second time.", start)
        self.expect("=", f"'=' after {name}")
        self.spend(1)
        value = self.value()
        self.known[name] = Assignment(value, self.place(start), self.text[start : self.before])
        if self.kind not in ("end", "rule"):
            self.expect(";", f"';' after the value of {name}")

    def value(self) -> Value:
        if self.token in self.known and self.known[self.token].value.shape:
            value = self.known[self.advance()].value
            self.spend(len(value.entries))
            return value
        if re.fullmatch("array[1-6]d", self.token):
            return self.reshaped(int(self.advance()[5]))
        if self.accept("["):
            entries, first = self.row("]")
            self.expect("]", "',' or ']'")
            return Value(entries, (len(entries),), (first,))
        return self.matrix() if self.accept("[|") else Value([self.entry()])

    def reshaped(self, rank: int) -> Value:
        start = self.start
        self.expect("(")
        axes = []
        for _ in range(rank):
            axes.append(self.entry())
            self.expect(",", "',' after an index set")
        self.expect("[")
        entries, _ = self.row("]")
        self.expect("]", "',' or ']'")
        self.expect(")")
        lengths = [len(axis) if isinstance(axis, tuple | range) else None for axis in axes]
        if lengths.count(None) > 1:
            name = axes[lengths.index(None)]
            raise self.error(f"The index set {name} is not in this file. Write it as 1..N.", start)
        others = math.prod(length for length in lengths if length is not None)
        shape = tuple(len(entries) // (others or 1) if n is None else n for n in lengths)
        if math.prod(shape) != len(entries):
            sets = " x ".join("?" if n is None else str(n) for n in lengths)
            raise self.error(f"The index sets are {sets}, for {len(entries)} values.", start)
        return Value(entries, shape, tuple(a.start if isinstance(a, range) else 1 for a in axes))

    def matrix(self) -> Value:
        entries: list[Entry] = []
        height, width, firsts = 0, 0, [1, 1]
        while not self.accept("|]"):
            start = self.start
            row, first = self.row("|", "|]")
            if row and height and len(row) != width:
                raise self.error(f"This row has {len(row)} values, and those above {width}.", start)
            if not height:
                firsts[not row] = first  # A row with no values holds the indices of the columns.
            entries += row
            height, width = height + bool(row), len(row) or width
            if self.token != "|]":
                self.expect("|", "',', '|' or '|]'")
        return Value(entries, (height, width), tuple(firsts))

    def row(self, *closers: str) -> tuple[list[Entry], int]:
        """Values, which may have their indices before them, and the first such index."""
        entries: list[Entry] = []
        first = None
        while self.token not in closers:
            if self.kind == "whole" and (run := _WHOLES.match(self.text, self.start)):
                numbers = run[0].split(",")[:-1]
                self.spend(len(numbers))
                entries += map(int, numbers)
                self.advance(run.end())
                continue
            entry = self.entry()
            if self.accept(":"):
                first = entry if first is None and not entries else first
                continue
            entries.append(entry)
            if not self.accept(","):
                break
        return entries, first if isinstance(first, int) else 1

    def entry(self) -> Entry:
        entry = self.single()
        while self.token in ("union", "\N{UNION}"):
            self.advance()
            other = self.single()
            if not (isinstance(entry, tuple | range) and isinstance(other, tuple | range)):
                raise self.error("Only sets can be joined.")
            self.spend(len(entry))
            entry = tuple(dict.fromkeys((*entry, *other)))
        return entry

    def single(self) -> Entry:
        start = self.start
        if self.accept("{"):
            return self.members(self.listed(self.scalar, "}"), start)
        if isinstance(members := self.named(self.token), tuple | range):
            self.spend(len(members) + 1)
            self.advance()
            return members
        low = self.scalar()
        if not self.accept(".."):
            return low
        high = self.scalar()
        if isinstance(low, int) and isinstance(high, int):
            self.spend(max(high - low, 0))
            return range(low, high + 1)
        for names in map(self.named, self.known if isinstance(low, str) else ()):
            self.spend(len(names) if isinstance(names, tuple) else 1)
            if isinstance(names, tuple) and low in names and high in names:
                return names[names.index(low) : names.index(high) + 1]
        raise self.error(f"The range {low}..{high} needs whole numbers at both ends.", start)

    def members(self, scalars: Iterable[Scalar], start: int) -> Members:
        members = dict.fromkeys(scalars)
        kept = tuple(member for member in members if isinstance(member, int | str))
        if len(kept) < len(members) or len({isinstance(member, str) for member in kept}) > 1:
            raise self.error("A set can hold whole numbers, or else names.", start)
        return kept

    def listed(self, item: Callable[[], T], closer: str) -> list[T]:
        items = []
        while self.token != closer:
            items.append(item())
            if not self.accept(","):
                break
        self.expect(closer, f"',' or {closer!r}")
        return items

    def scalar(self) -> Scalar:
        self.spend(1)
        if self.token in _CONSTANTS:
            return _CONSTANTS[self.advance()]
        if self.kind in ("whole", "real"):
            return self.number()
        if self.kind == "string":
            return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), self.advance()[1:-1])
        if self.kind != "name":
            raise self.unexpected("a value")
        start, name = self.start, self.advance().strip("'")
        if self.accept("("):
            # A member of a constructed enumeration, such as Node(3), goes by that name.
            number = self.advance()
            if number.isdigit() and self.accept(")") and name != "anon_enum":
                return f"{name}({number})"
            raise self.error(f"{name}(...) is not read. Write out its values.", start)
        return earlier if isinstance(earlier := self.named(name), int | float) else name

    def named(self, name: str) -> Entry:
        """The single value or set that a name was given earlier in the file."""
        earlier = self.known.get(name)
        return earlier.value.entries[0] if earlier and not earlier.value.shape else None

    def number(self) -> int | float:
        token, number = self.token, math.inf
        if self.kind == "real":
            number = float(token)
        elif len(token) < 40:
            number = int(token, 0 if "x" in token or "o" in token else 10)
        if abs(number) > (limits.EXACT_INTEGER if self.kind == "whole" else 1e300):
            raise self.error(f"{token[:30]} is too large to be exact.")
        self.advance()
        return number

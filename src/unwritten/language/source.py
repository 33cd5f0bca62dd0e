"""The text of a sentence as a Python syntax tree that is never run, and errors that point at it."""

from __future__ import annotations

import ast
import re
import warnings

from unwritten import limits
from unwritten.errors import RuleError, TooLargeError

# Strings come first, so that nothing inside one is taken for a name.
_TOKENS = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|`(?P<quoted>(?:[^`]|``)+)`|\b(?P<word>lambda)\b|\#"""
)


class Source:
    """One sentence's text. Names that Python cannot read are masked, keeping every column."""

    def __init__(self, text: str) -> None:
        if len(text) > limits.RULE_CHARACTERS:
            raise TooLargeError(f"The rule is longer than {limits.RULE_CHARACTERS:,} characters.")
        self.text = text.strip()
        self._names: dict[int, str] = {}
        self._masked = re.sub(r"\s", " ", _TOKENS.sub(self._mask, self.text))
        self.tree = self._parse()

    def _mask(self, token: re.Match[str]) -> str:
        if token[0] == "#":
            raise self._pointing("A rule cannot hold a comment.", token.start(), token.end())
        if not (token["quoted"] or token["word"]):
            return token[0]
        self._names[token.start()] = token["word"] or token["quoted"].replace("``", "`")
        return "_" * len(token[0])

    def _parse(self) -> ast.expr:
        too_deep = TooLargeError(f"The rule is nested more than {limits.RULE_DEPTH} deep.")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._masked, mode="eval").body
        except SyntaxError as error:
            if "too many nested" in error.msg:
                raise too_deep from None
            column = (error.offset or len(self.text) + 1) - 1
            hint = " Write == to compare." if self.text[column : column + 1] == "=" else ""
            cause = f"This cannot be read: {error.msg.rstrip('.')}.{hint}"
            raise self._pointing(cause, column, column + 1) from None
        except ValueError as error:
            raise self._pointing(f"This cannot be read: {error}.", 0, 1) from None
        except (RecursionError, MemoryError):
            raise too_deep from None
        level: list[ast.AST] = [tree]
        for _ in range(limits.RULE_DEPTH + 1):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise too_deep
        return tree

    def name(self, node: ast.expr) -> str | None:
        """The name that a piece of syntax spells, dots included, if it spells one."""
        match node:
            case ast.Name(plain):
                return self._names.get(self._columns(node)[0], plain)
            case ast.Attribute(owner, attribute) if table := self.name(owner):
                return (
                    f"{table}.{self._names.get(self._columns(node)[1] - len(attribute), attribute)}"
                )
        return None

    def string(self, node: ast.expr) -> str:
        """The value of a string literal, read from the text as it was typed."""
        start, stop = self._columns(node)
        try:
            with warnings.catch_warnings(action="ignore"):
                return str(ast.literal_eval(self.text[start:stop]))
        except (SyntaxError, ValueError):
            raise self.error(node, "This label cannot be read.") from None

    def error(self, node: ast.expr, cause: str) -> RuleError:
        return self._pointing(cause, *self._columns(node))

    def _columns(self, node: ast.expr) -> tuple[int, int]:
        encoded = self._masked.encode()
        stop = node.end_col_offset or node.col_offset + 1
        return len(encoded[: node.col_offset].decode()), len(encoded[:stop].decode())

    def _pointing(self, cause: str, start: int, stop: int) -> RuleError:
        first = max(0, start - 60)
        line = re.sub(r"\s", " ", self.text[first : first + 160])
        marks = " " * (start - first) + "^" * max(1, min(stop - start, 100))
        return RuleError(f"{cause}\n    {line}\n    {marks}")

"""The sizes past which input is refused. Each is set well above what users bring."""

FILE_BYTES = 512 * 2**20
"""One file on disk."""

UNPACKED_BYTES = 512 * 2**20
"""One workbook, unzipped."""

SHEET_CELLS = 20_000_000
"""The used rectangle of one sheet."""

INSTANCE_CELLS = 5_000_000
"""All variables of one instance together."""

DZN_VALUES = 20_000_000
"""The values in one .dzn file, with each range counted in full."""

RULE_CHARACTERS = 100_000
"""The text of one rule."""

RULE_DEPTH = 100
"""The nesting of one rule."""

GROUND_TERMS = 30_000_000
"""The index combinations that one loop of a rule runs through on one instance."""

SOLVER_TERMS = 10_000_000
"""The terms of a model once it is written out for a solver."""

PROPOSITIONAL_CELLS = 400
"""The cells of an instance that propositional rules are learned on: every two get their own."""

EXACT_INTEGER = 2**53
"""The largest magnitude of a whole number, in data or in the middle of a formula."""

RECORD_COLUMNS = 500
"""The columns of a table of records."""

RECORD_MAGNITUDE = 1e50
"""The largest number in records to learn from, so that squares of products stay finite."""

EXACT_ROWS = 40
"""The rows that the exact method learns a program from."""

EXACT_COLUMNS = 8
"""Their real and Boolean variables."""

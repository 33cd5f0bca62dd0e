"""How far a term can be off because the real values that it reads were rounded."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from unwritten.data.arrays import Array
from unwritten.evaluation.intervals import span
from unwritten.evaluation.scope import Scope
from unwritten.language.nodes import Abs, Arithmetic, Fold, Member, Node, Var
from unwritten.language.trees import is_fixed


def blur(node: Node, scope: Scope, rounding: Mapping[str, float]) -> Array:
    """For each row of the scope, to first order, if each variable may be off by its `rounding`."""

    def size(factor: Node) -> Array | float:
        return (
            np.abs(scope.column(factor)) if is_fixed(factor) else max(map(abs, span(factor, scope)))
        )

    found: Array | float = 0.0
    match node:
        case Var(name):
            found = rounding.get(name, 0.0)
        case Member() if span(node, scope).real:
            found = max(rounding.values(), default=0.0)
        case Abs(operand):
            found = blur(operand, scope, rounding)
        case Arithmetic(operator, left, right) if not is_fixed(node):
            a, b = blur(left, scope, rounding), blur(right, scope, rounding)
            if operator == "*":
                found = sum(e * size(other) for e, other in ((a, right), (b, left)) if e.any())
            elif operator == "/":
                found = a / size(right)
            else:
                found = a + b if operator in ("+", "-") else np.maximum(a, b)
        case Fold("sum" | "min" | "max" as aggregate, body, loops, guard):
            nest = scope.enter(loops, guard)
            each = blur(body, nest.inner, rounding)[:, None]
            found = nest.fold("sum" if aggregate == "sum" else "max", each)[:, 0]
    return np.zeros(scope.size) + found

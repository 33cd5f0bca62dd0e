"""How a model's names are spelt in MiniZinc, for those who write it and those who read it back."""

from __future__ import annotations

import re

from unwritten.language.identifiers import Identifiers
from unwritten.language.signature import Signature

_KEYWORDS = """
ann annotation any array bool case constraint default diff div else elseif endif enum false float
function if in include infinity int intersect let list maximize minimize mod not of op opt output
par predicate record satisfy set show show_cond solve string subset superset symdiff test then true
tuple type union var variant_record where xor
"""
_LIBRARY = """
add_to_output annotated_expression anti_first_fail array_check_form bounds bounds_propagation
cache_result complete ctx_mix ctx_neg ctx_pos ctx_root debug_mode dom_w_deg domain
domain_change_constraint domain_propagation empty_annotation first_fail impact indomain
indomain_interval indomain_max indomain_median indomain_middle indomain_min indomain_random
indomain_reverse_split indomain_split indomain_split_random input_order is_defined_var
is_reverse_map largest max_regret maybe_partial most_constrained no_cse no_output occurrence
outdomain_max outdomain_median outdomain_min outdomain_random output_only output_var
promise_ctx_antitone promise_ctx_monotone promise_total restart_none smallest value_propagation
var_is_introduced _objective
mzn_absent_zero mzn_break_here mzn_check_var mzn_ignore_redundant_constraints
mzn_ignore_symmetry_breaking_constraints mzn_internal_representation mzn_min_version_required
mzn_opt_annotate_defines_var mzn_opt_only_range_domains mzn_rhs_from_assignment mzn_was_undefined
"""
# Even in quotes, these are the operators themselves.
_OPERATORS = "+ - * / ^ < <= > >= = == != <-> -> <- .. ..< <.. <..< ++ ^-1 ~+ ~- ~* ~/ ~= ~!= _"


def identifiers(signature: Signature) -> Identifiers:
    reserved = f"{_KEYWORDS} {_LIBRARY} {_OPERATORS}".split()
    return Identifiers(signature, reserved, _quotable)


def _quotable(label: str) -> str:
    """A label keeps all that can stand between quotes."""
    return "".join(c if c.isprintable() and c not in "'\\" else "_" for c in label) or "_"


def written(identifier: str) -> str:
    bare = re.fullmatch("[A-Za-z][A-Za-z0-9_]*|_objective", identifier)
    return identifier if bare else f"'{identifier}'"

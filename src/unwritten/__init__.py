"""Learn the unwritten rules behind past solutions, check new ones and generate more.

Names are imported on first use, so that the command starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unwritten.api.asking import Question as Question
    from unwritten.api.checking import Check as Check
    from unwritten.api.checking import Verdict as Verdict
    from unwritten.api.evaluating import Evaluation as Evaluation
    from unwritten.api.evaluating import evaluate as evaluate
    from unwritten.api.learning import learn as learn
    from unwritten.api.model import Model as Model
    from unwritten.api.model import load as load
    from unwritten.api.planning import template as template
    from unwritten.api.reading import Instances as Instances
    from unwritten.api.reading import instance as instance
    from unwritten.api.reading import read as read
    from unwritten.api.sentences import Sentence as Sentence
    from unwritten.api.solutions import Solutions as Solutions
    from unwritten.api.violations import Cell as Cell
    from unwritten.api.violations import Violation as Violation
    from unwritten.api.weighing import learn_weights as learn_weights
    from unwritten.data.instance import Instance as Instance
    from unwritten.errors import InputError as InputError
    from unwritten.errors import RuleError as RuleError
    from unwritten.errors import TooLargeError as TooLargeError
    from unwritten.errors import UnwrittenError as UnwrittenError
    from unwritten.learning.rules.options import Grammar as Grammar

__version__ = "0.2.0"

_MODULES = {
    "api.asking": ("Question",),
    "api.checking": ("Check", "Verdict"),
    "api.violations": ("Cell", "Violation"),
    "api.evaluating": ("Evaluation", "evaluate"),
    "api.learning": ("learn",),
    "api.model": ("Model", "load"),
    "api.planning": ("template",),
    "api.reading": ("Instances", "instance", "read"),
    "api.sentences": ("Sentence",),
    "api.solutions": ("Solutions",),
    "api.weighing": ("learn_weights",),
    "data.instance": ("Instance",),
    "errors": ("InputError", "RuleError", "TooLargeError", "UnwrittenError"),
    "learning.rules.options": ("Grammar",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'unwritten' has no attribute {name!r}")
        return getattr(import_module(f"unwritten.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

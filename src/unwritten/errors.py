"""The failures that a user can cause, each with a message that is ready to print."""


class UnwrittenError(Exception):
    """Anything that goes wrong for a reason outside the package."""


class InputError(UnwrittenError, ValueError):
    """A file, a rule or an option cannot be used. The message names the place and the cause."""


class RuleError(InputError):
    """A rule cannot be read, or has no meaning on the instance at hand."""


class TooLargeError(InputError):
    """The input is past one of the limits in `unwritten.limits`."""

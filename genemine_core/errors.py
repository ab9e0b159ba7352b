"""The errors that users are meant to see."""


class InputError(ValueError):
    """A file, study or setting cannot be used. The message is plain text that names the place and the fix."""


class TooSmallError(InputError):
    """The study is sound, but too small for this one step. Callers leave the step out and give the reason."""


class Cancelled(Exception):
    """The user stopped the work."""

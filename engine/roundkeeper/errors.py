"""The errors that Roundkeeper raises. Each message names the cause and, where there is one, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class RoundkeeperError(Exception):
    """Base of every error below. Show ``str(error)`` to the user."""

    code = "error"


class InputError(RoundkeeperError):
    """A file, a request or an argument is wrong."""

    code = "bad-input"


class LimitError(InputError):
    """The input is past one of the limits in :mod:`roundkeeper.limits`."""

    code = "limit"


class PluginError(RoundkeeperError):
    """A plugin raised, or answered with something that is not allowed."""

    code = "plugin"


def unknown(what: str, word: str, allowed: Iterable[str]) -> InputError:
    """Build the error for a word that is not in a vocabulary, with the nearest one that is."""
    words = list(allowed)
    word = word[:80]
    near = get_close_matches(word.casefold(), words, n=1, cutoff=0.5)
    hint = f' Did you mean "{near[0]}"?' if near else ""
    return InputError(f'unknown {what} "{word}".{hint} Allowed: {", ".join(words)}.')

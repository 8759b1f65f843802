"""Keeps one shell started in advance, since bash's start-up is half of the cost of a short command."""

from channel import Refusal
from shell import HOME, Shell

_spare: Shell | None = None
_variables: dict[str, str] = {}


def expect(variables: dict[str, str]) -> None:
    """The user's own variables, which the next command will most likely have too."""
    global _variables
    if variables != _variables:
        _variables = variables
        lost()


def take(workdir: str, env: dict[str, str], stdin: str | None) -> Shell:
    global _spare
    if _spare is None or (workdir, env, stdin) != (HOME, _variables, ""):
        return Shell(workdir, env, stdin)
    taken, _spare = _spare, None
    return taken


def replenish() -> None:
    global _spare
    try:
        _spare = _spare or Shell(HOME, _variables, "")
    except (Refusal, OSError):
        pass  # The next command meets the same failure, and reports it.


def is_spare(pid: int) -> bool:
    return _spare is not None and _spare.pid == pid


def lost() -> None:
    global _spare
    if _spare:
        _spare.discard()
    _spare = None

"""The guest is root so that it can end children under sudo. It acts for the user as the user."""

import os

import config

# On a rootless engine the user is root too, and in a sealed container lacks the right to set groups.
_PRIVILEGED = os.geteuid() == 0 and config.UID != 0


def drop_groups() -> None:
    if _PRIVILEGED:
        os.setgroups([])
        os.setresgid(config.GID, config.GID, config.GID)


class AsAgent:
    """Root stays as the saved id alone, which exec discards. Never await inside this block."""

    def __enter__(self) -> None:
        if _PRIVILEGED:
            os.setresuid(config.UID, config.UID, 0)

    def __exit__(self, *_: object) -> None:
        if _PRIVILEGED:
            os.setresuid(0, 0, 0)

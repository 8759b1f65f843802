"""Keeps one guest per container. A newcomer passes its channel to the guest that holds the jobs."""

import os
import socket
from collections.abc import Callable

import config
import loop

_ADDRESS = f"\0berth-guest-{config.VERSION}"
_ACCEPTED = b"y"


def become_resident(serve: Callable[[int, int, int], None]) -> bool:
    """True if this process is to serve. False once the resident has served its channel to the end."""
    while True:
        listener = socket.socket(socket.AF_UNIX)
        try:
            listener.bind(_ADDRESS)
        except OSError:
            listener.close()
            if _pass_channel():
                return False
            continue  # The resident was just leaving.
        listener.listen()
        listener.setblocking(False)
        loop.watch(listener.fileno(), lambda: _accept_channel(listener, serve))
        return True


def _pass_channel() -> bool:
    with socket.socket(socket.AF_UNIX) as resident:
        try:
            resident.connect(_ADDRESS)
            socket.send_fds(resident, [b"."], [0, 1])
            if resident.recv(1) != _ACCEPTED:
                return False
            # Docker ends the streams when this process exits, so it stays for as long as they are used.
            resident.recv(1)
        except OSError:
            return False
    return True


def _accept_channel(listener: socket.socket, serve: Callable[[int, int, int], None]) -> None:
    try:
        newcomer, _ = listener.accept()
        newcomer.settimeout(1)
        _, fds, _, _ = socket.recv_fds(newcomer, 1, 2)
        if len(fds) != 2:
            return
        newcomer.send(_ACCEPTED)
    except OSError:
        return
    for fd in fds:
        os.set_inheritable(fd, False)
    serve(fds[0], fds[1], newcomer.detach())

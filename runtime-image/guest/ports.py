"""Listening servers, and connections to them. src/runtime/ports.ts is the other side."""

import errno
import os
import select
import socket
import sys

import loop
import tree
from agent import AsAgent
from channel import STDOUT, Call, Operation, Refusal, Result
from loop import Task, Until
from pipes import Reader, Writer

_LOOPBACKS = (socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")
# What a connection to a loopback reaches. That leaves out the engine's resolver on 127.0.0.11.
_REACHED = {"0.0.0.0", "127.0.0.1", "::", "::1", "::ffff:127.0.0.1"}
_LISTENING = "0A"
_CONNECT_SECONDS = 10


async def list_ports(_: Call, most: int) -> Result:
    sockets = {**_listening("tcp6", socket.AF_INET6), **_listening("tcp", socket.AF_INET)}
    owners = _owners(sockets)
    # Root has no right to trace here, so each account sees only its own processes' descriptors.
    with AsAgent():
        owners.update(_owners(sockets))
    ports = sorted(set(sockets.values()))[:most]
    return {"ports": [owners.get(port) or {"port": port, "pid": None, "process": None} for port in ports]}


def _listening(table: str, family: int) -> dict[str, int]:
    """Ports by what a descriptor's link reads."""
    try:
        with open(f"/proc/net/{table}") as file:
            rows = [row for row in map(str.split, file) if row[3] == _LISTENING]
    except FileNotFoundError:
        return {}  # The kernel has no IPv6.
    found = {}
    for row in rows:
        address, port = row[1].split(":")
        words = [int(address[at:at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(address), 8)]
        if socket.inet_ntop(family, b"".join(words)) in _REACHED:
            found[f"socket:[{row[9]}]"] = int(port, 16)
    return found


def _owners(sockets: dict[str, int]) -> dict[int, Result]:
    found: dict[int, Result] = {}
    for process in tree.user_processes() if sockets else ():
        try:
            for entry in os.listdir(f"/proc/{process.pid}/fd"):
                if port := sockets.get(os.readlink(f"/proc/{process.pid}/fd/{entry}")):
                    found.setdefault(port, {"port": port, "pid": process.pid, "process": process.name})
        except OSError:
            continue
    return found


async def connect(call: Call, port: int) -> Result:
    """Carries bytes both ways, until the server has no more."""
    with await _dial(port) as server:
        replies = Reader(os.dup(server.fileno()), lambda data: call.output(STDOUT, data))
        requests = Writer(os.dup(server.fileno()))
        tasks = Task(call.pace(replies)), Task(_pass_input(call, requests, server))
        try:
            await Until(lambda: not replies.open)
            return {}
        finally:
            for task in tasks:
                task.cancel()
            replies.close()
            requests.close()


async def _pass_input(call: Call, requests: Writer, server: socket.socket) -> None:
    while (piece := await call.input()) is not None:
        requests.write(piece)
        await Until(lambda: not requests.pending)
    try:
        server.shutdown(socket.SHUT_WR)
    except OSError:
        pass  # The server hung up first.


async def _dial(port: int) -> socket.socket:
    for family, address in _LOOPBACKS:
        try:
            server = socket.socket(family, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        except OSError:
            continue
        with server:
            if await _connects(server, address, port):
                server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return server.dup()
    raise Refusal("not_found", f"Nothing listens on port {port} of this computer. Start the server first.")


async def _connects(server: socket.socket, address: str, port: int) -> bool:
    if server.connect_ex((address, port)) not in (0, errno.EINPROGRESS):
        return False
    answer = select.poll()
    answer.register(server, select.POLLOUT)
    loop.watch(server.fileno(), lambda: None, select.EPOLLOUT)
    try:
        if not await Until(lambda: answer.poll(0), _CONNECT_SECONDS):
            raise Refusal("rate_limited", f"The server on port {port} accepts no more connections. Wait.")
    finally:
        loop.unwatch(server.fileno())
    return server.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == 0


OPERATIONS: dict[str, Operation] = {"port_list": list_ports, "port_connect": connect}

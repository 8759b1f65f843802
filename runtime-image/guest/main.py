"""Berth's guest: serves the daemon's calls over standard input and output, inside a container.

Standard library only, and few imports, because its start-up is part of every cold command.
"""

import os
import signal

import commands
import handover
import jobs
import loop
import restore
import watchdog
from channel import Channel, Operation


def find_operation(name: str) -> Operation:
    if name in commands.OPERATIONS:
        return commands.OPERATIONS[name]
    # On first use, since many computers never need them.
    if name == "terminal":
        import terminal

        return terminal.OPERATIONS[name]
    if name.startswith("port_"):
        import ports

        return ports.OPERATIONS[name]
    if name.startswith("connector_"):
        import connectors

        return connectors.OPERATIONS[name]
    if name.startswith("usage_"):
        import usage

        return usage.OPERATIONS[name]
    if name.startswith("disk_"):
        import disk

        return disk.OPERATIONS[name]
    import files

    return files.OPERATIONS[name]


class Guest:
    """Outlives its channel while it has jobs, so that they survive a crash of the daemon."""

    def __init__(self) -> None:
        self.channel: Channel | None = None
        self.stopping = False

    def serve(self, incoming: int, outgoing: int, *others: int) -> None:
        if self.channel:
            self.channel.close()
        self.channel = Channel(incoming, outgoing, find_operation, also_close=others)

    def stop(self, *_: object) -> None:
        self.stopping = True

    def needed(self) -> bool:
        if loop.busy() or jobs.producing():
            return True
        connected = self.channel is not None and self.channel.open
        return not self.stopping and (connected or bool(jobs.background()))


def main() -> None:
    guest = Guest()
    if not handover.become_resident(guest.serve):
        return
    jobs.prepare()
    watchdog.start()
    restore.start()
    signal.signal(signal.SIGTERM, guest.stop)
    guest.serve(*detach_standard_streams())
    loop.run(guest.needed)


def detach_standard_streams() -> tuple[int, int]:
    """Moves the channel off descriptors 0 and 1, so that a stray print cannot corrupt it."""
    streams = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    return streams


main()

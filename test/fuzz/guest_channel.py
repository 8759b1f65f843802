"""Feeds each stream on standard input to the guest's channel, piece by piece, and prints what it answers."""

import json
import os
import sys

import loop
from channel import STDOUT, Call, Channel, Result


async def echo(call: Call) -> Result:
    while (data := await call.input()) is not None:
        call.output(STDOUT, data)
    return {}


def answer(pieces: list[str]) -> str:
    incoming, feed = os.pipe()
    replies, outgoing = os.pipe()
    channel = Channel(incoming, outgoing, lambda op: {"echo": echo}[op], ())
    for piece in pieces:
        os.write(feed, bytes.fromhex(piece))
        turns = iter([True])
        loop.run(lambda: next(turns, False) and channel.open)
        loop.run(lambda: any(wait.due() for wait in loop._tasks.values()))
    channel.close()
    os.close(feed)
    with open(replies, "rb") as sent:
        return sent.read().hex()


json.dump([answer(pieces) for pieces in json.load(sys.stdin)], sys.stdout)

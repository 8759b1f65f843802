"""The operations on commands. src/runtime/commands.ts is the other side."""

import os
import signal
from collections.abc import Callable
from functools import partial

import config
import jobs
import restore
import spare
import tree
from channel import STDERR, STDOUT, Call, Operation, Refusal, Result
from jobs import Job
from loop import Task, Until, sleep

_SHOWN_COMMAND_LENGTH = 500


async def ping(_: Call) -> Result:
    return {}


async def busy(_: Call) -> Result:
    # Listed first, so that a connector's child that starts meanwhile is not taken for the user's.
    others = {process.pid for process in tree.user_processes() if not spare.is_spare(process.pid)}
    working = bool(others.difference(*(job.tree.members() for job in jobs.connectors)))
    return {"busy": working or restore.running}


async def run(
    call: Call, id: str, command: str, workdir: str, env: dict[str, str], stdin: str | None,
    timeout: float | None, stream: bool, variables: dict[str, str] | None = None,
    patience: float | None = None, preview: int = 0,
) -> Result:
    job = Job(id, command, workdir, _environment(variables, env), stdin, background=False)
    forwarding = Task(forward(job, call)) if stream else None
    if preview:
        _copy_start(job, call, preview)
    try:
        await (job.run_for(timeout) if patience is None else _run_or_leave(job, timeout, patience))
        return job.report()
    except GeneratorExit:
        Task(job.end())
        raise
    finally:
        if forwarding:
            forwarding.cancel()
        if not job.background:
            job.forget()
        Task(_replenish_after_reply())


async def _run_or_leave(job: Job, timeout: float | None, patience: float) -> None:
    """A command that outlasts its caller's patience goes on in the background, if there is room."""
    running = Task(job.run_for(timeout))
    if await Until(running.done, patience):
        return
    try:
        _make_room()
        job.background = True
    except Refusal:
        await Until(running.done)


def _environment(variables: dict[str, str] | None, env: dict[str, str]) -> dict[str, str]:
    if variables is None:
        return env
    spare.expect(variables)
    return {**variables, **env}


async def _replenish_after_reply() -> None:
    await sleep(0)
    spare.replenish()


async def forward(job: Job, call: Call) -> None:
    """Sends the output as it comes. A slow reader slows the command, as a pipe would."""
    stdout, stderr = job.outputs
    stdout.sink = lambda data: call.output(STDOUT, data)
    stderr.sink = lambda data: call.output(STDERR, data)
    while True:
        await Until(lambda: call.room() <= 0)
        stdout.pause()
        stderr.pause()
        await Until(lambda: call.room() > 0)
        stdout.resume()
        stderr.resume()


def _copy_start(job: Job, call: Call, size: int) -> None:
    """Sends the start of the output as it comes. `size` is within the window, so nothing has to wait."""

    def copy(kind: int, keep: Callable[[bytes], None], data: bytes) -> None:
        nonlocal size
        keep(data)
        if size > 0:
            call.output(kind, data[:size])
            size -= len(data)

    for kind, output in zip((STDOUT, STDERR), job.outputs):
        output.sink = partial(copy, kind, output.sink)


async def start(
    _: Call, id: str, command: str, workdir: str, env: dict[str, str], stdin: str | None,
    timeout: float | None, variables: dict[str, str] | None = None,
) -> Result:
    _make_room()
    job = Job(id, command, workdir, _environment(variables, env), stdin, background=True)
    Task(job.run_for(timeout))
    return job.report()


def _make_room() -> None:
    kept = jobs.background()
    if len(kept) < config.BACKGROUND_JOBS:
        return
    oldest_finished = next((job for job in kept if job.exited()), None)
    if not oldest_finished:
        raise Refusal(
            "rate_limited", f"{len(kept)} background commands are running. Kill one with the process tool."
        )
    oldest_finished.forget()


async def list_jobs(_: Call) -> Result:
    return {
        "processes": [
            {
                "process_id": job.id,
                "command": job.command[:_SHOWN_COMMAND_LENGTH],
                "started_at": job.started_at,
                **job.status(),
            }
            for job in jobs.background()
        ]
    }


async def wait(_: Call, id: str, timeout: float) -> Result:
    job = jobs.find(id)
    await Until(job.exited, timeout)
    return job.report()


async def peek(_: Call, id: str) -> Result:
    job = jobs.find(id)
    if not await Until(job.exited, 0):
        raise Refusal("conflict", f"Process {id} is still running.")
    return job.peek()


async def write(call: Call, id: str, close: bool, timeout: float | None) -> Result:
    pipe = jobs.find(id).input
    while (data := await call.input()) is not None:
        # One piece may wait for the program; a second would let the buffer grow without end.
        if not await Until(lambda: not (pipe and pipe.pending), timeout):
            raise Refusal("conflict", f"Process {id} is not reading its input. Part of it was not written.")
        if not pipe or not pipe.open:
            raise Refusal("conflict", f"Process {id} takes no more input: it has ended or closed its stdin.")
        pipe.write(data)
    if close and pipe:
        pipe.end()
    return {}


async def send_signal(_: Call, id: str, name: str) -> Result:
    """To the process group, as a terminal does."""
    job = jobs.find(id)
    if not job.exited():
        os.killpg(job.pid, signal.Signals[name])
    return {}


async def kill(_: Call, id: str) -> Result:
    job = jobs.find(id)
    if job.exited():
        job.tree.session = None  # The number may be another command's by now.
    # A task of its own, so that it finishes even if this call is cancelled.
    ending = Task(job.end())
    await Until(ending.done)
    return job.report()


OPERATIONS: dict[str, Operation] = {
    "ping": ping,
    "busy": busy,
    "run": run,
    "start": start,
    "list": list_jobs,
    "wait": wait,
    "peek": peek,
    "write": write,
    "signal": send_signal,
    "kill": kill,
}

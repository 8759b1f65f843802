"""MCP servers on standard streams. src/runtime/connector-process.ts is the other side."""

import commands
import jobs
from channel import Call, Operation, Result
from jobs import Job
from loop import Task, Until
from pipes import Writer
from shell import HOME


async def run(call: Call, id: str, command: str, env: dict[str, str]) -> Result:
    job = Job(id, command, HOME, env, None, background=False)
    assert job.input
    jobs.connectors.add(job)
    tasks = Task(commands.forward(job, call)), Task(_pass_input(call, job.input))
    try:
        await Until(job.exited)
        return {"exit_code": job.exit_code, "out_of_memory": job.out_of_memory}
    finally:
        for task in tasks:
            task.cancel()
        job.forget()
        Task(_end(job))


async def _pass_input(call: Call, pipe: Writer) -> None:
    while (piece := await call.input()) is not None:
        pipe.write(piece)
        await Until(lambda: not pipe.pending)


async def _end(job: Job) -> None:
    """After an exit too, or what it left behind would count as the user's own work."""
    try:
        await job.end()
    finally:
        jobs.connectors.discard(job)


async def hold(_: Call) -> Result:
    """Lasts until it is cancelled. The daemon takes a computer with an open call for a busy one."""
    await Until(lambda: False)
    return {}


OPERATIONS: dict[str, Operation] = {"connector_run": run, "connector_hold": hold}

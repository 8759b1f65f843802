"""Runs restic once, in a one-shot container. src/snapshots/restic/run.ts is the other side.

The job is the first line of standard input. The end of that input stops it, so it never outlives the daemon.
Restic's output passes through, followed by one line that says how it ended.
"""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from collections import Counter, deque
from typing import Any

from restic_owners import give_to, open_folders

Job = dict[str, Any]
KEPT_LINES = 8
SSH_OPTIONS = (
    "-o UserKnownHostsFile=/known_hosts -o StrictHostKeyChecking=accept-new"
    " -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=30"
)
# As Go words them. The last is restic's own.
REASONS = [os.strerror(code).lower() for code in errno.errorcode] + ["refusing to archive"]
# What was deleted or replaced while restic read its folder is no loss.
CHANGED_MEANWHILE = {"no such file or directory", "not a directory", "refusing to archive"}


def hidden_file(text: str) -> str:
    """A member who swaps a folder for a link can lead restic to any path here, /proc/self/environ included.

    So no secret is in a variable or a file. This path ends in a link, and restic follows none at the end.
    """
    descriptor = os.memfd_create("secret")
    os.fchmod(descriptor, 0o600)
    os.write(descriptor, text.encode())
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def start(job: Job) -> subprocess.Popen[bytes]:
    variables = {name: hidden_file(text) for name, text in job["hidden"].items()}
    options = []
    if job.get("ssh_key"):
        options = [f"--option=sftp.args=-i {hidden_file(job['ssh_key'])} {SSH_OPTIONS}"]
    return subprocess.Popen(
        ["/usr/bin/restic", "--json", *options, *job["args"]],
        env={"PATH": "/usr/bin", "RESTIC_PROGRESS_FPS": "2", **job["variables"], **variables},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def stop_with_input(restic: subprocess.Popen[bytes]) -> None:
    while os.read(0, 1024):
        pass
    # On this signal restic takes its lock away.
    restic.send_signal(signal.SIGINT)
    threading.Event().wait(10)
    os._exit(1)


def follow(restic: subprocess.Popen[bytes], most_retries: int | None) -> Job:
    said: deque[str] = deque(maxlen=KEPT_LINES)
    unread: Counter[str] = Counter()
    items: list[str] = []
    retries = 0
    for raw in restic.stderr or []:
        line = raw.decode(errors="replace").strip()
        if line.startswith('{"message_type":"error"'):
            # These name a member's files, which are not for the log. Only the system's reason is.
            error = json.loads(line)
            reason = reason_in(error.get("error", error)["message"])
            if reason not in CHANGED_MEANWHILE and error.get("during") != "scan":
                unread[reason] += 1
                items = [*items, error.get("item", "")][:KEPT_LINES]
            continue
        if most_retries is not None and retries > most_retries:
            continue
        said.append(json.loads(line)["message"] if line.startswith('{"message_type":"exit_error"') else line)
        retries += "retrying after" in line
        if most_retries is not None and retries > most_retries:
            restic.send_signal(signal.SIGINT)
    faults = {"count": unread.total(), "reasons": list(unread), "items": items}
    return {"message_type": "end", "code": restic.wait(), "said": "\n".join(said)[-2000:], "faults": faults}


def reason_in(message: str) -> str:
    return next((reason for reason in REASONS if message.endswith(reason)), "damaged or unreadable data")


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    if job["in_background"]:
        os.nice(15)
    restic = start(job)
    threading.Thread(target=stop_with_input, args=(restic,), daemon=True).start()
    end = follow(restic, job.get("most_retries"))
    if job.get("open_folders"):
        open_folders(job["open_folders"])
    if job.get("owners"):
        give_to(**job["owners"])
    print("\n" + json.dumps(end), flush=True)


main()

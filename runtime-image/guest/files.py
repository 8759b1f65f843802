"""The operations on files, as root. src/files/container-backend.ts is the other side."""

import errno
import json
import os
import stat

import config
from channel import STDOUT, Call, Operation, Result
from loop import Until

_PIECE_BYTES = 131072
# What /proc calls empty may hold this much.
_UNSIZED_BYTES = 1 << 22
_OPEN_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_TYPES = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "symlink"}


class Fault(Exception):
    """A failure that the system has no name for. The names are in src/files/faults.ts."""


async def probe(_: Call, root: str, names: list[str]) -> Result:
    path, found = root, _describe(root)
    for depth, name in enumerate(names, 1):
        path = os.path.join(path, name)
        found = _describe(path)
        if found and found["type"] == "symlink":
            return {"found": {"depth": depth, "stat": found}}
    return {"found": found and {"depth": len(names), "stat": found}}


async def open_file(_: Call, path: str) -> Result:
    fd = _open_regular(path, os.O_RDONLY)
    try:
        described = _from_status(os.fstat(fd))
        if described["size"] == 0 or path.startswith("/sys/"):
            size = 0
            while size < _UNSIZED_BYTES and (piece := os.read(fd, _PIECE_BYTES)):
                size += len(piece)
            described["size"] = size
        return {"stat": described}
    finally:
        os.close(fd)


async def read(call: Call, path: str, version: str, start: int, end: int) -> Result:
    fd = _open_regular(path, os.O_RDONLY)
    try:
        # By inode alone, so that a log may grow between one read and the next.
        if f"{os.fstat(fd).st_ino:x}" != version.split("-")[0]:
            raise Fault("ELOOP")
        while start < end and (piece := os.pread(fd, min(_PIECE_BYTES, end - start), start)):
            start += len(piece)
            await _send(call, piece)
        return {}
    finally:
        os.close(fd)


async def list_folder(call: Call, path: str, most: int) -> Result:
    entries = []
    with os.scandir(path) as found:
        for entry in found:
            entries.append((entry.name, _type_of(entry)))
            if len(entries) > most:
                raise Fault("crowded")
    listing = json.dumps(entries).encode()
    for start in range(0, len(listing), _PIECE_BYTES):
        await _send(call, listing[start:start + _PIECE_BYTES])
    return {}


async def stat_names(_: Call, path: str, names: list[str]) -> Result:
    return {"stats": [_describe(os.path.join(path, name)) for name in names]}


async def write(call: Call, path: str, versions: list[str | None] | None, like: list[int] | None) -> Result:
    old = _replaceable(path, versions)
    folder = os.path.dirname(path)
    _make_folders(folder)
    temporary = os.path.join(folder, f".berth-{os.urandom(7).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            while (piece := await call.input()) is not None:
                file.write(piece)
            file.flush()
            os.fchown(file.fileno(), *((old.st_uid, old.st_gid) if old else (config.UID, config.GID)))
            os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode) if old else like[0] & 0o777 if like else 0o644)
            if like:
                os.utime(file.fileno(), (like[1] / 1000, like[1] / 1000))
            os.fsync(file.fileno())
        _replaceable(path, versions)
        os.rename(temporary, path)
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)
    return {"stat": _describe(path)}


async def append(call: Call, path: str) -> Result:
    pieces = []
    while (piece := await call.input()) is not None:
        pieces.append(piece)
    old = _replaceable(path, None)
    _make_folders(os.path.dirname(path))
    fd = _open_regular(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    try:
        if not old:
            os.fchown(fd, config.UID, config.GID)
        rest = memoryview(b"".join(pieces))
        while rest:
            rest = rest[os.write(fd, rest):]
    except OSError:
        os.ftruncate(fd, old.st_size if old else 0)
        raise
    finally:
        os.close(fd)
    return {"stat": _describe(path)}


async def make_folder(_: Call, path: str, mode: int) -> Result:
    _make_folders(path, mode)
    return {}


async def make_link(_: Call, path: str, target: str) -> Result:
    _make_folders(os.path.dirname(path))
    os.symlink(target, path)
    os.lchown(path, config.UID, config.GID)
    return {}


async def rename(_: Call, path: str, to: str) -> Result:
    if os.path.lexists(to):
        raise Fault("EEXIST")
    _make_folders(os.path.dirname(to))
    os.rename(path, to)
    return {}


async def erase(_: Call, path: str) -> Result:
    if stat.S_ISDIR(os.lstat(path).st_mode):
        os.rmdir(path)
    else:
        os.unlink(path)
    return {}


async def _send(call: Call, piece: bytes) -> None:
    while piece:
        await Until(lambda: call.room() > 0)
        room = call.room()
        call.output(STDOUT, piece[:room])
        piece = piece[room:]


def _open_regular(path: str, flags: int) -> int:
    fd = os.open(path, flags | _OPEN_FLAGS, 0o644)
    try:
        _require_regular(os.fstat(fd))
    except Fault:
        os.close(fd)
        raise
    return fd


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Fault("EISDIR" if stat.S_ISDIR(status.st_mode) else "special")


def _replaceable(path: str, versions: list[str | None] | None) -> os.stat_result | None:
    old = os.lstat(path) if os.path.lexists(path) else None
    if old:
        _require_regular(old)
    if versions is not None and (_from_status(old)["version"] if old else None) not in versions:
        raise Fault("stale")
    return old


def _make_folders(path: str, mode: int = 0o755) -> None:
    missing = []
    while not os.path.isdir(path):
        missing.append(path)
        path = os.path.dirname(path)
    for folder in reversed(missing):
        os.mkdir(folder, mode if folder == missing[0] else 0o755)
        os.chown(folder, config.UID, config.GID)


def _describe(path: str) -> dict[str, object] | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    described = _from_status(status)
    if stat.S_ISLNK(status.st_mode):
        try:
            described["target"] = os.readlink(path)
        except OSError:
            described["type"] = "other"  # Some links in /proc may not be read.
    return described


def _from_status(status: os.stat_result) -> dict[str, object]:
    return {
        "type": _TYPES.get(stat.S_IFMT(status.st_mode), "other"),
        "size": status.st_size,
        "modifiedMs": status.st_mtime_ns // 1_000_000,
        "mode": stat.S_IMODE(status.st_mode),
        "version": f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}",
    }


def _type_of(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return "symlink"
    return "directory" if entry.is_dir() else "file" if entry.is_file() else "other"


def _reporting_faults(operation: Operation) -> Operation:
    async def run(call: Call, **fields: object) -> Result:
        try:
            return await operation(call, **fields)
        except Fault as fault:
            return {"fault": str(fault)}
        except OSError as error:
            return {"fault": errno.errorcode.get(error.errno or 0, "EINVAL")}
        except UnicodeError:
            return {"fault": "EINVAL"}

    return run


_BY_NAME: dict[str, Operation] = {
    "probe": probe,
    "open": open_file,
    "read": read,
    "list": list_folder,
    "stat": stat_names,
    "write": write,
    "append": append,
    "make_folder": make_folder,
    "make_link": make_link,
    "rename": rename,
    "erase": erase,
}
OPERATIONS = {f"file_{name}": _reporting_faults(operation) for name, operation in _BY_NAME.items()}

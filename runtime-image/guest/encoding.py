"""How a file's text is stored. It judges as src/core/encoding.ts does, so a search sees what a read shows."""

import codecs
import os
import re
import unicodedata
from typing import NamedTuple

_HEAD_BYTES = 65536
WHOLE_TEXT_BYTES = 16 << 20
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_NOT_CONTROLS = bytes(byte for byte in range(256) if not (byte < 7 or 13 < byte < 26))
_ASCII = bytes(range(128))


class Format(NamedTuple):
    charset: str
    # Its lines end with a lone CR.
    only_cr: bool


def format_of(fd: int) -> Format | None:
    """None for a binary file."""
    head = os.read(fd, _HEAD_BYTES)
    charset = _charset(fd, head)
    if charset is None:
        return None
    if charset.startswith("utf-16"):
        head = head.decode(charset, "replace").encode()
    return Format(charset, b"\n" not in head and b"\r" in head[:_HEAD_BYTES - 2])


def _charset(fd: int, head: bytes) -> str | None:
    if head.startswith((b"%PDF-", codecs.BOM_UTF32_LE)):
        return None
    for mark, charset in _MARKS.items():
        if head.startswith(mark):
            return charset
    if b"\0" in head and not _has_only_stray_zeros(head):
        return next((each for each in ("utf-16le", "utf-16be") if _is_text(head[:4096], each)), None)
    # A file of mostly ASCII shows what it is only at its first accent.
    piece, passed = head, 0
    while len(piece) == _HEAD_BYTES and piece.isascii() and passed < WHOLE_TEXT_BYTES:
        piece, passed = os.read(fd, _HEAD_BYTES), passed + _HEAD_BYTES
    if piece.isascii() or _mostly_utf8(piece + os.read(fd, 4), len(piece) < _HEAD_BYTES):
        return "utf-8"
    return None if _controls(head) > len(head) / 32 else "windows-1252"


def _has_only_stray_zeros(head: bytes) -> bool:
    zeros = head.count(0)
    if head[257:262] == b"ustar" or zeros > len(head) / 20 or _controls(head) > zeros:
        return False
    return len(head.translate(None, _ASCII)) < len(head) / 10 or _mostly_utf8(head, False)


def _controls(data: bytes) -> int:
    return len(data.translate(None, _NOT_CONTROLS))


def _mostly_utf8(data: bytes, is_whole: bool) -> bool:
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data, is_whole)
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    plain = len(data) - len(data.translate(None, _ASCII))
    return damaged == 0 or len(text) - plain - damaged > damaged


def _is_text(sample: bytes, charset: str) -> bool:
    text = codecs.getincrementaldecoder(charset)("replace").decode(sample)
    if re.search(r"[\0-\x08\x0b\x0e-\x1f\x7f-\x9f]", text):
        return False
    if len(re.findall(r"[\t\n\r -~]", text)) > len(text) / 2:
        return True
    unreal = (each == "\ufffd" or unicodedata.category(each) in ("Cn", "Co") for each in text)
    return "\n" in text and not any(unreal)

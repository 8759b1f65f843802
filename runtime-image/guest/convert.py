"""Turns a document on standard input into text, or an image into a small JPEG.

src/files/text/convert.ts is the other side.
"""

import resource
import subprocess
import sys
import tempfile
from typing import IO

import program
from program import Refused

_MEMORY_BYTES = 1 << 30
_LONGEST_SIDE = 2000


def main() -> None:
    kind = sys.argv[1]
    with program.spooled_input() as source:
        if kind == "pdf":
            _pdf(source)
        elif kind == "office":
            _office(source)
        else:
            _image(source, kind.removeprefix("image/"))


def _pdf(source: IO[bytes]) -> None:
    command = [program.require("pdftotext", "poppler-utils"), "-layout", "-enc", "UTF-8", "/dev/stdin", "-"]
    out = sys.stdout.buffer
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=errors) as reader:
            page, headed = 1, 0
            for line in reader.stdout or ():
                # A form feed ends each page, and so begins the first line of the next.
                text = line.lstrip(b"\f")
                page += len(line) - len(text)
                if text.strip() and headed != page:
                    out.write(b"[Page %d]\n" % page)
                    headed = page
                if headed == page:
                    out.write(text)
        errors.seek(0)
        if reader.returncode != 0 and b"password" in errors.read(65536):
            raise Refused("it is locked. With its password, run pdftotext -upw PASSWORD in the shell.")
    if reader.returncode != 0:
        raise Refused("it is damaged or cut short. Ask for another copy.")
    if not headed:
        out.write(b"[No text was found, so this may be a scan. ")
        out.write(b"Make images of its pages with pdftoppm -png, and read those or run tesseract on them.]\n")


def _office(source: IO[bytes]) -> None:
    import office  # Here, since the XML and ZIP modules take longer to load than a short PDF to read.

    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    found = False
    for line in office.lines(source):
        found = found or bool(line.strip())
        print(line)
    if not found:
        print("[No text was found. Unpack the file as a ZIP archive to see its images.]")


def _image(source: IO[bytes], coder: str) -> None:
    # The coder is named, so that ImageMagick cannot take the file for one of its scripts.
    command = [
        program.require("magick", "imagemagick"), f"{coder}:-[0]", "-auto-orient", "-background", "white",
        "-alpha", "remove", "-resize", f"{_LONGEST_SIDE}x{_LONGEST_SIDE}>", "-strip", "-quality", "80",
        "jpeg:-",
    ]
    if subprocess.run(command, stdin=source, stderr=subprocess.DEVNULL).returncode != 0:
        raise Refused("ImageMagick cannot read it. Convert it to a PNG or JPEG of under 3 MB in the shell.")


program.run(main)

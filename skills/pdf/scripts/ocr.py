#!/usr/bin/env python3
"""Lays invisible, searchable text over the pages of a PDF that have none. They look as before."""

import argparse
import io
import os
import subprocess
import sys
from pathlib import Path

from pypdf import PageObject, PdfReader, Transformation

import document

_DPI = 300
# A photo saved as a PDF may claim to be a metre high.
_MOST_PIXELS = 5000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--language", default="eng", help="such as ita, or eng+fra")
    parser.add_argument("--all", action="store_true", help="also the pages that have some text")
    arguments = parser.parse_args()
    known = _run(["tesseract", "--list-langs"]).decode().splitlines()[1:]
    for language in set(arguments.language.split("+")) - set(known):
        package = f"tesseract-ocr-{language.replace('_', '-')}"
        sys.exit(f"Tesseract has {', '.join(known)}. For {language}: sudo apt-get install {package}")
    pdf = document.load(arguments.scan)
    bare = [n for n, page in enumerate(pdf.pages, 1) if arguments.all or not page.extract_text().strip()]
    for number in bare:
        page = pdf.pages[number - 1]
        _lay_over(page, _recognise(arguments.scan, number, page, arguments.language))
    document.save(pdf, arguments.output)
    print(f"Read {len(bare)} of {len(pdf.pages)} pages; any others had text already.")


def _recognise(scan: Path, number: int, page: PageObject, language: str) -> PageObject:
    dpi = str(min(_DPI, int(_MOST_PIXELS * 72 / max(page.mediabox.width, page.mediabox.height))))
    image = _run(["pdftoppm", "-gray", "-r", dpi, "-f", str(number), "-l", str(number), scan.resolve()])
    text = _run(["tesseract", "-", "-", "-l", language, "--dpi", dpi, "-c", "textonly_pdf=1", "pdf"], image)
    return PdfReader(io.BytesIO(text)).pages[0]


def _lay_over(page: PageObject, text: PageObject) -> None:
    """The text is of the page as it is shown, so it is turned back by the page's own rotation."""
    box = page.mediabox
    centred = Transformation().translate(-text.mediabox.width / 2, -text.mediabox.height / 2)
    scale = max(box.width, box.height) / max(text.mediabox.width, text.mediabox.height)
    turned = centred.scale(scale).rotate(page.rotation)
    page.merge_transformed_page(text, turned.translate(box.left + box.width / 2, box.bottom + box.height / 2))


def _run(command: list[str | Path], stdin: bytes = b"") -> bytes:
    # Tesseract's threads slow each other down in a container with few cores.
    env = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        return subprocess.run(command, input=stdin, env=env, capture_output=True, check=True).stdout
    except FileNotFoundError:
        sys.exit(f"{command[0]} is missing: sudo apt-get install poppler-utils tesseract-ocr")
    except subprocess.CalledProcessError as error:
        sys.exit(f"{command[0]} failed: {error.stderr.decode(errors='replace')}")


if __name__ == "__main__":
    main()

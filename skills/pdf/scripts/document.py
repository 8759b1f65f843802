"""Opening and saving a PDF, for the scripts beside this one."""

import io
import sys
from pathlib import Path

from pypdf import PdfReader, PdfWriter
from pypdf.errors import FileNotDecryptedError, PyPdfError


def load(path: Path) -> PdfWriter:
    try:
        return PdfWriter(clone_from=PdfReader(path))
    except FileNotDecryptedError:
        sys.exit(f"{path} is locked. Ask for its password, and save an unlocked copy first.")
    except (OSError, PyPdfError) as error:
        sys.exit(f"{path} cannot be read as a PDF: {error}")


def save(pdf: PdfWriter, path: Path) -> None:
    content = io.BytesIO()
    pdf.write(content)
    try:
        with path.open("xb") as file:
            file.write(content.getvalue())
    except FileExistsError:
        sys.exit(f"{path} exists already. Choose another name, or delete it first.")
    except OSError as error:
        sys.exit(f"{path} cannot be written: {error.strerror}.")

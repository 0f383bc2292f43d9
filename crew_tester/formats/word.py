"""A Word document as HTML."""

import io
import zipfile
from pathlib import Path

from crew_tester.errors import CrewTesterError
from crew_tester.files import read_bytes

MAX_UNPACKED_BYTES = 15 * 2**20

_STYLES = "\n".join(f"p[style-name='标题 {level}'] => h{level}:fresh" for level in range(1, 7))


def to_html(path: Path) -> str:
    import mammoth

    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            size = sum(part.file_size for part in archive.infolist() if not _is_picture_or_font(part.filename))
        if size <= MAX_UNPACKED_BYTES:
            return str(mammoth.convert_to_html(data, style_map=_STYLES, convert_image=lambda image: []).value)
    except Exception as error:  # A damaged file makes the parser raise errors of many kinds.
        raise CrewTesterError(f"{path}: damaged, or locked with a password. Save it again as .docx.") from error
    raise CrewTesterError(
        f"{path}: unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB. Keep only the part about the search API."
    )


def _is_picture_or_font(name: str) -> bool:
    return name.startswith(("word/media/", "word/fonts/", "word/embeddings/"))

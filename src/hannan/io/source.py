"""The bytes of a local file or of standard input, and the text that they hold."""

import codecs
import gzip
import io
import sys
import zlib
from pathlib import Path
from typing import BinaryIO

from hannan.errors import InputError

MOST_BYTES = 8 << 30

_BLOCK_BYTES = 16 << 20
_GZIP = b"\x1f\x8b"


def source_name(path: str | Path) -> str:
    """What to call a path in a message."""
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path) -> bytes:
    """All of a file, unpacked if it is gzip. The path "-" is standard input."""
    source = source_name(path)
    try:
        if str(path) == "-":
            data = _read_stream(sys.stdin.buffer, source)
        elif Path(path).is_file():
            _check_size(Path(path).stat().st_size, source)
            data = Path(path).read_bytes()
        else:
            with Path(path).open("rb") as pipe:
                data = _read_stream(pipe, source)
        if data.startswith(_GZIP):
            return _read_stream(gzip.GzipFile(fileobj=io.BytesIO(data)), source)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{source} is a damaged gzip file. Copy or pack it again.") from None
    except FileNotFoundError:
        raise InputError(f"{source} does not exist. Give the path of a local file.") from None
    except IsADirectoryError:
        raise InputError(f"{source} is a directory. Give the path of a file in it.") from None
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}.") from None
    except MemoryError:
        raise InputError(f"{source} does not fit in memory. Split it into parts.") from None
    return data


def to_utf8(data: bytes, source: str) -> bytes:
    """Text in UTF-8 with no byte-order mark, whichever encoding it was saved in."""
    if not data.isascii() or b"\0" in data:
        import charset_normalizer

        text = charset_normalizer.from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"]
        ).best()
        if text is None or "\0" in str(text):
            raise InputError(
                f"{source} is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as CSV in UTF-8, or as Parquet."
            )
        if text.encoding != "utf_8":
            data = str(text).encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _read_stream(stream: BinaryIO | gzip.GzipFile, source: str) -> bytes:
    gathered = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        _check_size(gathered.tell() + len(block), source)
        gathered.write(block)
    return gathered.getvalue()


def _check_size(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MOST_BYTES >> 30} GiB. Split it into parts."
        )

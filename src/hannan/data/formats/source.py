"""The bytes of a local file or of standard input, and the text that they hold."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hannan.errors import InputError

MOST_BYTES = 8 << 30
MOST_PACKING = 500
"""How many times its own size a gzip file may unpack to."""

_BLOCK_BYTES = 1 << 20
_HARMLESS_BYTES = 1 << 26
_SCAN_BYTES = 1 << 17
_GZIP = b"\x1f\x8b"


class Preloaded(str):
    """A path whose bytes are read once, so that all who look at it see the same."""

    data: bytes

    def __new__(cls, path: str, data: bytes = b"") -> "Preloaded":
        self = super().__new__(cls, path)
        self.data = data
        return self


def source_name(path: str | Path) -> str:
    """What to call a path in a message."""
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path) -> bytes:
    """All of a file, unpacked if it is gzip. The path "-" is standard input."""
    if isinstance(path, Preloaded):
        return path.data
    source = source_name(path)
    try:
        if str(path) == "-":
            data = _read_stream(sys.stdin.buffer, source)
        else:
            with Path(path).open("rb") as file:
                data = _read_file(file, source)
        if data[:2] == _GZIP:
            most = max(_HARMLESS_BYTES, MOST_PACKING * len(data))
            return _read_stream(gzip.GzipFile(fileobj=io.BytesIO(data)), source, most)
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


def to_utf8(data: bytes, source: str) -> tuple[bytes, int]:
    """Text in UTF-8, whichever encoding it was saved in, and its start past any byte-order mark."""
    if end := _end_of_non_ascii(data):
        from charset_normalizer import from_bytes

        # These settings make validity decide. Scored as prose, UTF-8 with a name such as "a→b"
        # loses to Windows-1252.
        encodings = ["utf_8", "utf_16", "cp1252"]
        text = from_bytes(
            data[:end], steps=1, chunk_size=1, threshold=np.inf, cp_isolation=encodings
        ).best()
        if text is None or "\0" in str(text):
            raise InputError(
                f"{source} is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as CSV in UTF-8, or as Parquet."
            )
        if text.encoding != "utf_8":
            data = str(text).encode() + data[end:]
    return data, len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0


def check_room(size: int, source: str) -> None:
    """Refuse work that needs more bytes than can be had. Polars would end the process instead."""
    try:
        np.empty(size, np.uint8)
    except (MemoryError, ValueError):
        raise InputError(f"{source} does not fit in memory. Split it into parts.") from None


def _end_of_non_ascii(data: bytes) -> int:
    """Where the bytes that need decoding end. In most large files, only the header has any."""
    signed = np.frombuffer(data, np.int8)
    for start in reversed(range(0, len(data), _SCAN_BYTES)):
        if signed[start : start + _SCAN_BYTES].min() <= 0:
            return start + _SCAN_BYTES
    return 0


def _read_file(file: BinaryIO, source: str) -> bytes:
    """A copy: a mapped file that is cut short while it is read would kill the process."""
    status = os.fstat(file.fileno())
    _check_size(status.st_size, source)
    if not stat.S_ISREG(status.st_mode):
        return _read_stream(file, source)
    data = file.read()
    if len(data) < status.st_size and status.st_size > _BLOCK_BYTES:
        raise InputError(f"{source} shrank while it was read.", "Run again once it is written.")
    return data


def _read_stream(stream: BinaryIO | gzip.GzipFile, source: str, most: float = np.inf) -> bytes:
    gathered = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        _check_size(gathered.tell() + len(block), source)
        if gathered.tell() > most:
            raise InputError(
                f"{source} unpacks to more than the limit of {MOST_PACKING} times its size. "
                "If it is a real table, unpack it first."
            )
        gathered.write(block)
    return gathered.getvalue()


def _check_size(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{source} is larger than the limit of {MOST_BYTES >> 30} GiB. Split it into parts."
        )

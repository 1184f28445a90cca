"""File formats whose cells have types."""

import io

import polars as pl

from hannan.errors import InputError
from hannan.io.source import Bytes

_PARQUET = b"PAR1"


def parse_typed(data: Bytes, source: str) -> pl.DataFrame | None:
    """The frame in a Parquet file, or None if the data is in another format."""
    if data[:4] != _PARQUET or data.find(b"\0", 0) < 0:
        return None
    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(f"{source} is a damaged Parquet file. Copy or save it again.") from None
    # pandas stores its index last.
    return frame.select(pl.col("^__index_level_0__$"), pl.exclude("__index_level_0__"))

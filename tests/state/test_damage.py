"""A file that is not a whole state is refused, and left as it is."""

import io
import os
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import hannan as hn
from hannan.storage.archive import FORMAT, Record, read_record, write_record

SAVED = Path(__file__).with_name("saved")
TABLE = "round,y,a,b\n1,1,2,3\n"


def contents(path):
    record = read_record(path)
    return record.facts, {name: each.tobytes() for name, each in record.arrays.items()}


@pytest.mark.parametrize("kind", ["choose", "combine", "combiner"])
def test_a_flipped_bit_is_refused_or_touches_nothing_that_is_read(tmp_path, kind):
    whole, path = (SAVED / f"{kind}.hannan").read_bytes(), tmp_path / "state"
    expected, refused = contents(SAVED / f"{kind}.hannan"), 0
    for bit in np.random.default_rng(0).integers(8 * len(whole), size=200).tolist():
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            hn.load(path)
        except hn.InputError:
            refused += 1
        else:
            assert contents(path) == expected
    assert refused > 100


@pytest.mark.parametrize("kind", ["choose", "combine"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_file_cut_short_is_refused(job, kind, share):
    whole = (SAVED / f"{kind}.hannan").read_bytes()
    Path("job.hannan").write_bytes(whole[: int(share * len(whole))])
    assert "damaged" in job(kind, TABLE, code=2).notes


@pytest.mark.parametrize("kind", ["choose", "combine", "combiner"])
def test_an_array_that_is_missing_or_of_the_wrong_shape_is_refused(tmp_path, kind):
    record, path = read_record(SAVED / f"{kind}.hannan"), tmp_path / "state"
    for name, array in record.arrays.items():
        others = {key: each for key, each in record.arrays.items() if key != name}
        for arrays in others, others | {name: np.stack([array, array])}:
            write_record(Record(record.facts, arrays), path)
            with pytest.raises(hn.InputError, match="damaged"):
                hn.load(path)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def with_member(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(SAVED / "choose.hannan") as old, zipfile.ZipFile(archive, "w") as new:
        for each in old.namelist():
            new.writestr(each, content if each == name else old.read(each))
    return archive.getvalue()


def pickled_array():
    file = io.BytesIO()
    np.save(file, np.array([Trap()]), allow_pickle=True)
    return with_member("loop/totals.npy", file.getvalue())


def huge_header():
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
    np.lib.format.write_array_header_1_0(file, header)
    return with_member("loop/totals.npy", file.getvalue())


@pytest.mark.parametrize(
    "make",
    [
        TABLE.encode,
        lambda: pickle.dumps(Trap()),
        pickled_array,
        huge_header,
        lambda: with_member("state.json", "[]"),
        lambda: with_member("state.json", '{"hannan_format": 1, "kind": "learner"}'),
    ],
)
def test_a_foreign_file_is_refused_and_nothing_in_it_runs(job, make):
    Path("job.hannan").write_bytes(make())
    assert "no hannan state" in job("choose", TABLE, code=2).notes
    with pytest.raises(hn.InputError, match="no hannan state"):
        hn.load("job.hannan")
    assert not Path("unpickled").exists()


def test_a_newer_format_is_refused(job):
    Path("job.hannan").write_bytes(with_member("state.json", f'{{"hannan_format": {FORMAT + 1}}}'))
    assert "Upgrade hannan" in job("choose", TABLE, code=2).notes

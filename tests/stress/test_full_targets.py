"""The disk is full under a target, or under its rejects."""

import gzip
import io

import pyarrow.csv
import pyarrow.dataset as ds
import pytest

from tests.sinks.targets.hyper_file import read_extract
from tests.stress.full_disk import KIB, check_names_disk, copy_out, noise, squeeze
from tests.stress.stores import sqlite_database

OLD_ROWS, OLD = noise(3)
NEW_ROWS, NEW = noise(20_000, first=3)
ROOMS = (0, 8 * KIB, 200 * KIB)


@pytest.fixture(autouse=True)
def sources(wharf):
    wharf.write("old.csv", OLD)
    wharf.write("new.csv", NEW)


def pairs(table):
    return sorted(zip(table["id"].to_pylist(), table["v"].to_pylist(), strict=True))


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "json", "parquet", "orc", "avro", "xlsx"])
def test_a_file(wharf, disk, kind):
    target = disk.path / f"t.{kind}"
    wharf.export("old.csv", target)
    squeeze(wharf, disk, "new.csv", target, "--mode", "overwrite", rooms=ROOMS)
    wharf.export(target, "back.csv.gz")
    text = gzip.decompress((wharf.folder / "back.csv.gz").read_bytes())
    assert pairs(pyarrow.csv.read_csv(io.BytesIO(text))) == NEW_ROWS


@pytest.mark.parametrize(
    ("options", "kept"),
    [([], OLD_ROWS), (["--mode", "overwrite"], []), (["--track", "id"], OLD_ROWS)],
)
def test_a_folder(wharf, disk, options, kept):
    target = disk.path / "lake"
    wharf.export("old.csv", f"{target}/", *options)
    wharf.write("old.csv", NEW)
    squeeze(wharf, disk, "old.csv", target, *options, rooms=ROOMS)
    assert pairs(ds.dataset(copy_out(disk, target)).to_table()) == kept + NEW_ROWS


def test_a_folder_whose_rows_fit_but_not_its_position_or_its_intent(wharf, disk):
    arguments = ["old.csv", disk.path / "lake", "--track", "id", "--partition-by", "id"]
    wharf.export(*arguments)
    wharf.write("old.csv", OLD + "3,a\n4,b\n")
    # Each of the four files takes a page.
    squeeze(wharf, disk, *arguments, rooms=range(0, 16 * KIB, 4 * KIB))
    table = ds.dataset(copy_out(disk, disk.path / "lake"), partitioning="hive").to_table()
    assert pairs(table) == [*OLD_ROWS, (3, "a"), (4, "b")]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ([], OLD_ROWS),
        (["--mode", "overwrite"], []),
        (["--mode", "recreate"], []),
        (["--mode", "upsert", "--key", "id"], OLD_ROWS),
        (["--track", "id", "--start-at", "0"], OLD_ROWS),
    ],
)
def test_sqlite(wharf, disk, options, kept):
    target = disk.path / "t.db"
    wharf.export("old.csv", target, "--table", "t", "--key", "id")
    squeeze(wharf, disk, "new.csv", target, "--table", "t", *options, rooms=ROOMS)
    assert sqlite_database(copy_out(disk, target)).sql("SELECT * FROM t") == kept + NEW_ROWS


def test_sqlite_that_has_begun_to_write_its_file(wharf, disk):
    """The rows are more than its cache holds."""
    target = disk.path / "t.db"
    rows, text = noise(100_000, first=3)
    wharf.export("old.csv", target)
    squeeze(wharf, disk, wharf.write("old.csv", text), target, rooms=[300 * KIB])
    assert sqlite_database(copy_out(disk, target)).sql("SELECT * FROM old") == OLD_ROWS + rows


def test_sqlite_with_a_write_ahead_log(wharf, disk):
    made = wharf.folder / "t.db"
    sqlite_database(made).sql("PRAGMA journal_mode = WAL", "CREATE TABLE new (id int, v text)")
    target = disk.path / "t.db"
    disk.reach(target).write_bytes(made.read_bytes())
    # Without room for the log's index, SQLite leaves that and the log to its next user.
    disk.fill()
    check_names_disk(wharf.fail("new.csv", target), disk)
    left = disk.contents()
    assert sorted(left) == ["t.db", "t.db-shm", "t.db-wal"]
    assert (left["t.db"], left["t.db-wal"]) == (made.read_bytes(), b"")
    disk.make_room()
    wharf.export("old.csv", target, "--table=new")
    assert list(disk.contents()) == ["t.db"]
    squeeze(wharf, disk, "new.csv", target, rooms=[200 * KIB])
    assert sqlite_database(copy_out(disk, target)).sql("SELECT * FROM new") == OLD_ROWS + NEW_ROWS


@pytest.mark.parametrize("name", ["t.db", "t.csv", "lake/"])
def test_a_new_target_is_not_left_begun(wharf, disk, name):
    squeeze(wharf, disk, "new.csv", f"{disk.path}/{name}", rooms=ROOMS)
    table = ["--source-table=new"] if name == "t.db" else []
    assert wharf.inspect(disk.path / name, *table)["rows"] == len(NEW_ROWS)


def test_an_extract(wharf, disk, engine):
    target = disk.path / "t.hyper"
    wharf.export("old.csv", target)
    # The second is enough for the rows on their way to the engine, but not for its file.
    squeeze(wharf, disk, "new.csv", target, "--mode", "overwrite", rooms=(0, 900 * KIB))
    assert sorted(read_extract(engine, copy_out(disk, target))[1]) == NEW_ROWS


def test_rows_are_not_dropped_without_their_rejects(wharf, disk):
    wharf.write("in.csv", OLD + "too,many,fields\n" * 1000)
    rejects = disk.path / "rejects.jsonl"
    options = ["in.csv", "t.db", "--on-invalid", "drop", "--rejects", rejects]
    for room in (0, 8 * KIB):
        disk.fill(room)
        check_names_disk(wharf.fail(*options), disk)
        assert not (wharf.folder / "t.db").exists()
        # What there is of it can be read.
        assert disk.reach(rejects).read_bytes()[-1:] in (b"", b"\n")
    disk.make_room()
    wharf.export(*options)
    assert len(disk.reach(rejects).read_bytes().splitlines()) == 1000


def test_rejects_in_the_current_folder(wharf, disk):
    source = wharf.write("in.csv", OLD + "too,many,fields\n" * 1000)
    target = wharf.folder / "t.db"
    wharf.folder = disk.path
    squeeze(
        wharf, disk, source, target, "--on-invalid=drop", is_untouched=lambda: not target.exists()
    )
    (rejects,) = disk.contents().values()
    assert len(rejects.splitlines()) == 1000

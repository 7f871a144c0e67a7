"""What holds for every format."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.conformance.formats import FORMATS, WRITTEN
from tests.sources.readback import through_parquet

TEXTS = ["plain", None, 'a "quote", a; b|c', "naïve 😀 <&>", "007", "=1+1"]
every_reader = pytest.mark.parametrize("name", FORMATS)
every_writer = pytest.mark.parametrize("name", WRITTEN)


def rows_of(count):
    return [{"id": number * 7919, "v": TEXTS[number % 5]} for number in range(count)]


def names(name):
    return [] if FORMATS[name].has_names else ["--columns", "id,v"]


def given_file(wharf, name, rows, stem="in"):
    return wharf.write(stem + FORMATS[name].extension, FORMATS[name].encode(rows))


def written_file(wharf, name, table, *options):
    pq.write_table(table, wharf.folder / "source.parquet")
    path = wharf.folder / ("written" + FORMATS[name].extension)
    wharf.export("source.parquet", path, *options)
    return path


@every_reader
@pytest.mark.parametrize("resources", [[], ["--memory", "2MiB", "--threads", "2"]])
def test_another_programs_file_is_read_in_order(wharf, name, resources):
    rows = rows_of(12_000)
    source = given_file(wharf, name, rows)
    assert through_parquet(wharf, source, *names(name), *resources).to_pylist() == rows


@every_reader
def test_standard_input(wharf, name):
    rows = rows_of(100)
    inner = FORMATS[name].extension.split(".")[1]
    options = ["--format", inner, *names(name)]
    assert (
        through_parquet(wharf, "-", *options, stdin=FORMATS[name].encode(rows)).to_pylist() == rows
    )


@every_reader
def test_a_folder_with_partitions(wharf, name):
    given_file(wharf, name, rows_of(3), "lake/part=1/a")
    given_file(wharf, name, rows_of(2), "lake/part=2/a")
    found = through_parquet(wharf, "lake")
    assert list(found.to_pydict().values()) == [
        [row["id"] for row in rows_of(3) + rows_of(2)],
        TEXTS[:3] + TEXTS[:2],
        [1, 1, 1, 2, 2],
    ]


@every_reader
def test_inspect_and_a_choice_of_columns_and_rows(wharf, name):
    source = given_file(wharf, name, rows_of(20))
    found = wharf.inspect(source)
    assert (found["rows"], [c["type"] for c in found["columns"]]) == (20, ["INTEGER", "STRING"])
    key, text = (column["name"] for column in found["columns"])
    chosen = through_parquet(wharf, source, "--columns", text, "--where", f"{key} = 0")
    assert chosen.to_pydict() == {text: ["plain"]}


@pytest.mark.parametrize("name", [name for name in FORMATS if not FORMATS[name].is_typed])
def test_a_late_value_widens_its_column(wharf, name):
    rows = [{"id": number, "v": number} for number in range(15_000)] + [{"id": -1, "v": "007"}]
    found = through_parquet(wharf, given_file(wharf, name, rows), *names(name), "--memory", "1MiB")
    assert found["v"].to_pylist() == [str(row["v"]) for row in rows]


@every_writer
@pytest.mark.parametrize("resources", [[], ["--memory", "2MiB", "--threads", "2"]])
def test_other_programs_read_what_is_written(wharf, name, resources):
    rows = [{"id": number, "v": TEXTS[number % 6]} for number in range(12_000)]
    path = written_file(wharf, name, pa.Table.from_pylist(rows), "--verify", *resources)
    for read in FORMATS[name].readers:
        assert read(path) == rows


@every_writer
def test_empty_text_and_null_stay_apart(wharf, name):
    table = pa.table({"id": range(4), "v": ["", None, "NULL", "\\N"]})
    path = written_file(wharf, name, table, *FORMATS[name].write_options)
    assert through_parquet(wharf, path, *names(name), *FORMATS[name].read_options) == table


@every_writer
def test_no_rows(wharf, name):
    path = written_file(wharf, name, pa.Table.from_pylist(rows_of(1)).slice(0, 0), "--verify")
    wharf.export(wharf.write("t.csv", "id,v\n1,old\n"), "t.db")
    if FORMATS[name].is_typed or name in ("csv", "tsv", "xlsx", "gzip", "bzip2", "zip"):
        report = wharf.export(path, "t.db", "--table", "t", "--mode", "overwrite")
        assert report["rows"]["read"] == 0
    else:
        assert FORMATS[name].readers[0](path) == []


@pytest.mark.parametrize("name", [name for name in FORMATS if FORMATS[name].shows_its_end])
def test_a_cut_off_file_is_an_error(wharf, name):
    whole = FORMATS[name].encode(rows_of(3_000))
    for size in [len(whole) - 1, len(whole) - 5, *random.Random(1).sample(range(9, len(whole)), 8)]:
        source = wharf.write("cut" + FORMATS[name].extension, whole[:size])
        error = wharf.fail(source, "out.csv", "--on-invalid", "drop")
        assert source.name in error["message"]
        assert not (wharf.folder / "out.csv").exists()


@every_reader
def test_a_damaged_file_never_crashes_the_program(wharf, name):
    chance = random.Random(2)
    whole = FORMATS[name].encode(rows_of(50))
    for _ in range(15):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(damaged))] = chance.choice([0, 0x7F, 0xFF])
        source = wharf.write("damaged" + FORMATS[name].extension, bytes(damaged))
        assert wharf.run("export", source, "-").returncode in (0, 1)

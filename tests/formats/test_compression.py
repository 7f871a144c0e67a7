"""gzip, zstd, bzip2 and zip around text."""

import bz2
import gzip
import io
import random
import struct
import zipfile

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import zstandard

from tests.sources.readback import through_parquet


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        (name,) = archive.namelist()
        return archive.read(name)


PACK = {
    "gz": lambda data: gzip.compress(data, 1),
    "zst": zstandard.ZstdCompressor(write_checksum=True).compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "zip": lambda data: zipped({"t.csv": data}),
}
UNPACK = {
    "gz": gzip.decompress,
    "zst": lambda packed: zstandard.open(io.BytesIO(packed)).read(),
    "bz2": bz2.decompress,
    "zip": unzipped,
}
STREAMS = ["gz", "zst", "bz2"]


def table(rows):
    numbers = random.Random(rows)
    lines = (f"{i},name {numbers.randrange(10**6)}\n" for i in range(rows))
    return ("id,name\n" + "".join(lines)).encode()


SMALL = table(300)
LARGE = table(200_000)


def copied(wharf, source, *options, **keywords):
    wharf.export(source, "out.csv", "--mode", "overwrite", *options, **keywords)
    return (wharf.folder / "out.csv").read_bytes()


@pytest.mark.parametrize("kind", PACK)
def test_the_bytes_show_the_compression(wharf, kind):
    packed = PACK[kind](SMALL)
    assert copied(wharf, wharf.write("misnamed.csv", packed)) == SMALL
    assert copied(wharf, "-", stdin=packed) == SMALL


@pytest.mark.parametrize("kind", PACK)
def test_a_late_value_has_a_large_file_read_again(wharf, kind):
    content = LARGE + b"x,last\n"
    assert copied(wharf, "-", stdin=PACK[kind](content)) == content


@pytest.mark.parametrize("kind", STREAMS)
def test_several_streams_are_one_file(wharf, kind):
    pieces = [SMALL[:100], b"", SMALL[100:101], SMALL[101:]]
    packed = b"".join(map(PACK[kind], pieces)) + bytes(512)
    assert copied(wharf, wharf.write(f"t.csv.{kind}", packed)) == SMALL


def test_gzip_headers_may_lie_anywhere(wharf):
    file = io.BytesIO()
    content = table(6000)
    for line in content.splitlines(keepends=True):
        with gzip.GzipFile("a long name " * 9, "wb", fileobj=file) as member:
            member.write(line)
    assert copied(wharf, wharf.write("t.csv.gz", file.getvalue())) == content


@pytest.mark.parametrize("kind", PACK)
def test_a_cut_or_changed_file_is_an_error(wharf, kind):
    packed = PACK[kind](SMALL)
    middle = len(packed) // 2
    changed = packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :]
    cuts = [packed[:size] for size in (0, 1, 3, 12, middle, -9, -4, -1)]
    if kind in STREAMS:
        cuts += [packed + packed[:size] for size in (1, 11, -1)] + [packed + b"more,rows\n"]
    for damaged in [changed, *cuts]:
        error = wharf.fail(wharf.write(f"t.csv.{kind}", damaged).name, "out.csv")
        assert error["source"].startswith(f"t.csv.{kind}")
        assert any(word in error["reason"] for word in ("cut off", "damaged", "checksum"))
    assert not (wharf.folder / "out.csv").exists()


def test_a_bad_checksum_at_the_end_of_a_large_file_leaves_no_target(wharf):
    packed = bytearray(PACK["gz"](LARGE))
    packed[-5] ^= 1
    assert "checksum" in wharf.fail(wharf.write("t.gz", bytes(packed)), "out.csv")["reason"]
    assert not (wharf.folder / "out.csv").exists()


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_each_data_member_of_a_zip_is_a_file(wharf, method):
    members = {
        "a/": "",
        "a/1.csv": "id,v\n1,x\n",
        "__MACOSX/a/._1.csv": b"\0\5\x16\7",
        "a/.DS_Store": b"\0",
        "a/_SUCCESS": "",
        "a/2.csv": "v;id\ny;2\n",
    }
    read = through_parquet(wharf, wharf.write("t.zip", zipped(members, method)))
    assert read.to_pydict() == {"id": [1, 2], "v": ["x", "y"]}


def test_an_error_names_the_member(wharf):
    wharf.write("t.zip", zipped({"a.csv": "a,b\n1,2\n", "b.csv": "a,b\n1,2,3\n"}))
    error = wharf.fail("t.zip", "out.csv")
    assert (error["source"], error["line"]) == ("t.zip/b.csv", 2)


def test_archives_that_cannot_be_read_say_why(wharf):
    encrypted = bytearray(PACK["zip"](SMALL))
    encrypted[6] |= 1
    encrypted[encrypted.index(b"PK\1\2") + 8] |= 1
    for content, cause in [
        (bytes(encrypted), "is encrypted"),
        (zipped({}), "no data file"),
        (zipped({"a.csv.gz": PACK["gz"](SMALL)}), "twice"),
    ]:
        assert cause in wharf.fail(wharf.write("t.zip", content), "out.csv")["reason"]


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_a_compressed_parquet_file_is_read(wharf, kind):
    file = io.BytesIO()
    pq.write_table(pa.table({"id": [1, 2]}), file)
    assert (
        copied(wharf, wharf.write(f"t.parquet.{kind}", PACK[kind](file.getvalue())))
        == b"id\n1\n2\n"
    )


def test_bombs_are_refused_and_repeated_rows_are_not(wharf):
    frame = PACK["zst"]((b"x" * 1023 + b"\n") * 16_384)
    assert wharf.inspect(wharf.write("t.zst", frame * 4))["rows"] == 4 * 16_384 - 1
    error = wharf.fail(wharf.write("t.zst", frame * 4000), "out.csv", "--dry-run")
    assert error["code"] == "limit"


def test_a_zip_member_is_held_to_its_stated_size(wharf):
    for size, code in [(2**32 - 2, "limit"), (100, "invalid_data")]:
        packed = bytearray(PACK["zip"](SMALL))
        struct.pack_into("<I", packed, packed.index(b"PK\1\2") + 24, size)
        assert wharf.fail(wharf.write("t.zip", bytes(packed)), "out.csv")["code"] == code


@pytest.mark.parametrize("kind", PACK)
@pytest.mark.parametrize("content", [SMALL, LARGE], ids=["small", "large"])
def test_others_read_all_that_is_written(wharf, kind, content):
    path = wharf.folder / f"out.csv.{kind}"
    wharf.export(wharf.write("t.csv", content), path)
    assert UNPACK[kind](path.read_bytes()) == content
    assert copied(wharf, path) == content
    rows = content.count(b"\n") - 1
    if kind in STREAMS:
        assert pyarrow.csv.read_csv(path).num_rows == rows
    if kind in ("gz", "zst"):
        assert duckdb.sql(f"SELECT count(*) FROM '{path}'").fetchall() == [(rows,)]
        assert pl.read_csv(path).height == rows


@pytest.mark.parametrize("kind", PACK)
def test_a_file_without_a_line_is_still_valid(wharf, kind):
    wharf.export(wharf.write("t.csv", "a,b\n"), "out.csv", "--to-no-header", "--compression", kind)
    packed = (wharf.folder / "out.csv").read_bytes()
    assert packed
    assert UNPACK[kind](packed) == b""


def test_the_member_and_the_table_take_the_plain_name(wharf):
    wharf.export(wharf.write("t.csv", SMALL), "orders.tsv.zip")
    assert zipfile.ZipFile(wharf.folder / "orders.tsv.zip").namelist() == ["orders.tsv"]
    assert 'table "orders"' in wharf.run("export", "orders.tsv.zip", "shop.db").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["out.csv.gz", "--compression", "zstd"],
        ["out.csv", "--compression", "snappy"],
        ["out.parquet.gz"],
        ["out.xlsx", "--compression", "gzip"],
        ["out.csv.xz"],
        ["out.gz"],
    ],
)
def test_a_compression_that_cannot_be_written_is_wrong_usage(wharf, arguments):
    assert wharf.fail(wharf.write("t.csv", SMALL), *arguments, status=2)["code"] == "usage"

"""Files, globs and folders as sources, and `wharf inspect`."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources.readback import place_of, through_parquet


def write_parquet(wharf, name, **columns):
    pq.write_table(pa.table(columns), wharf.write(name, b""))


@pytest.mark.parametrize(
    ("source", "ids"),
    [
        ("lake", [2, 10, 11]),
        ("lake/", [2, 10, 11]),
        ("lake/*", [2, 10, 11]),
        ("lake/*.csv", [2, 10]),
        ("lake/part-?.csv", [2]),
        ("lake/{sub/a,part-{2,1?},part-2}.csv", [2, 10, 11]),
        ("lake/*/", [11]),
        ("lake/_index.csv", [0]),
    ],
)
def test_data_files_are_read_in_order_of_name(wharf, source, ids):
    for name, number in [("part-10.csv", 10), ("part-2.csv", 2), ("sub/a.csv", 11)]:
        wharf.write(f"lake/{name}", f"id\n{number}\n")
    for hidden in ["_index.csv", ".a.csv", "_temporary/a.csv"]:
        wharf.write(f"lake/{hidden}", "id\n0\n")
    wharf.write("lake/part-3.csv", "")
    assert through_parquet(wharf, source).to_pydict() == {"id": ids}


@pytest.mark.parametrize("source", ["absent.csv", "lake/*.csv", "lake", "absent/*/a.csv"])
def test_no_match_is_an_error(wharf, source):
    wharf.write("lake/_SUCCESS", "")
    assert source in wharf.fail(source, "t.db")["message"]
    assert not (wharf.folder / "t.db").exists()


@pytest.mark.parametrize(
    ("source", "link", "leads_to"),
    [
        ("top/lake", "again", "."),
        ("top/lake", "up", ".."),
        ("top/lake", "current", "d=1"),
        ("top/lake/*", "current", "d=1"),
    ],
)
def test_a_link_does_not_bring_a_folder_twice(wharf, source, link, leads_to):
    wharf.write("top/lake/d=1/a.csv", "id\n7\n")
    (wharf.folder / "top/lake" / link).symlink_to(leads_to)
    assert through_parquet(wharf, source).to_pydict() == {"id": [7], "d": [1]}


@pytest.mark.parametrize("source", ["lake", "./lake/", "lake/*/*/*.csv"])
def test_partition_folders_become_columns(wharf, source):
    for day, key in enumerate(["a%2Fb%20c+", "__HIVE_DEFAULT_PARTITION__", "NULL", "007"], 1):
        wharf.write(f"lake/day=2024-01-0{day}/key={key}/a.csv", f"id\n{day}\n")
    assert through_parquet(wharf, source).to_pydict() == {
        "id": [1, 2, 3, 4],
        "day": [date(2024, 1, day) for day in (1, 2, 3, 4)],
        "key": ["a/b c+", None, "NULL", "007"],
    }


def test_columns_are_matched_by_name(wharf):
    write_parquet(wharf, "lake/d=1/a.parquet", id=[1])
    write_parquet(wharf, "lake/d=2/b.parquet", tier=["gold"], ID=[2])
    columns = through_parquet(wharf, "lake").to_pydict()
    assert columns == {"id": [1, 2], "tier": [None, "gold"], "d": [1, 2]}


def test_each_csv_file_has_its_own_layout_but_types_hold_for_all(wharf):
    wharf.write("lake/a.csv", "id,v\n1,2\n")
    wharf.write("lake/b.csv", "v;id\r\n007;2\r\n")
    assert through_parquet(wharf, "lake").to_pydict() == {"id": [1, 2], "v": ["2", "007"]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([-1], pa.int8()), pa.array([2**40])),
        (pa.array([-1], pa.int32()), pa.array([2**32 - 1], pa.uint32())),
        (pa.array([-1]), pa.array([2**64 - 1], pa.uint64())),
        (pa.array([0.1], pa.float32()), pa.array([0.1])),
        (pa.array([Decimal("123.4")]), pa.array([Decimal("0.001")])),
        (pa.array([2**62]), pa.array([Decimal("0.5")])),
        (pa.nulls(1), pa.array(["x"])),
        (pa.array([[1]], pa.list_(pa.int8())), pa.array([[2**40]])),
        (pa.array([datetime.min], pa.timestamp("ms")), pa.array([datetime.max])),
    ],
    ids=lambda array: str(array.type),
)
def test_differing_parquet_types_widen(wharf, first, second):
    write_parquet(wharf, "lake/a.parquet", v=first)
    write_parquet(wharf, "lake/b.parquet", v=second)
    assert through_parquet(wharf, "lake")["v"].to_pylist() == first.to_pylist() + second.to_pylist()


def test_files_that_do_not_go_together_are_named(wharf):
    write_parquet(wharf, "types/a.parquet", v=[1])
    write_parquet(wharf, "types/b.parquet", v=[date.min])
    assert place_of(wharf.fail("types", "t.db")) == ("types/b.parquet", None, "v", None)
    write_parquet(wharf, "formats/a.parquet", v=[1])
    wharf.write("formats/b.csv", "v\n1\n")
    assert wharf.fail("formats", "t.db")["source"] == "formats/b.csv"
    wharf.write("headers/a.csv", "id,v\n1,2\n")
    wharf.write("headers/b.csv", "3,4\n5,6\n")
    assert wharf.fail("headers", "t.db")["source"] == "headers/b.csv"


@pytest.mark.parametrize("source", ["lake", "lake/*/*.parquet"])
@pytest.mark.parametrize("marker", ["delta_0000001_0000001", "base_0000001", "_delta_log"])
def test_a_versioned_table_is_refused(wharf, source, marker):
    write_parquet(wharf, "lake/d=1/a.parquet", id=[1])
    write_parquet(wharf, f"lake/{marker}/a.parquet", id=[1])
    assert marker in wharf.fail(source, "t.db")["reason"]


@pytest.mark.parametrize(
    ("source", "marker", "kind"),
    [
        ("t", "metadata/v1.metadata.json", "Iceberg"),
        ("t/data/d=1", "metadata/v1.metadata.json", "Iceberg"),
        ("t/data/*/*.parquet", "metadata/v1.metadata.json", "Iceberg"),
        ("t/data/d=1", "data/_delta_log/0.json", "Delta Lake"),
    ],
)
def test_a_part_of_a_versioned_table_is_refused(wharf, source, marker, kind):
    write_parquet(wharf, "t/data/d=1/a.parquet", id=[1])
    wharf.write(f"t/{marker}", "{}")
    assert kind in wharf.fail(source, "t.db")["reason"]


@pytest.mark.parametrize(
    ("partition", "columns"),
    [
        ("day=1/key=a%2Fb", {"id": [1], "day": [1], "key": ["a/b"]}),
        ("DAY=1", {"id": [2, 1], "day": [1, 1], "key": [None, "a/b"]}),
        ("day=1/key=__HIVE_DEFAULT_PARTITION__", {"id": [2], "day": [1], "key": [None]}),
    ],
)
def test_other_partitions_are_not_even_listed(wharf, partition, columns):
    wharf.write("lake/day=1/key=a%2Fb/a.csv", "id\n1\n")
    wharf.write("lake/day=1/key=__HIVE_DEFAULT_PARTITION__/a.csv", "id\n2\n")
    wharf.write("lake/outside.csv", "id\n3\n")
    wharf.write("lake/day=10/_delta_log/refused-if-seen", "")
    assert through_parquet(wharf, "lake", "--partition", partition).to_pydict() == columns


@pytest.mark.parametrize("source", ["lake", "lake/day=1/a.csv"])
@pytest.mark.parametrize("partition", ["day=2", "week=1"])
def test_a_partition_that_matches_no_file_is_an_error(wharf, source, partition):
    wharf.write("lake/day=1/a.csv", "id\n1\n")
    assert partition in wharf.fail(source, "t.db", "--partition", partition)["message"]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--where", "day = '2025-03-01'"], [1]),
        (["--until", "2025-03-02"], [1]),
        (["--until", "2025-01-01"], []),
    ],
)
def test_files_that_a_filter_rules_out_are_not_opened(wharf, options, ids):
    write_parquet(wharf, "lake/day=2025-03-01/a.parquet", id=[1])
    wharf.write("lake/day=2025-03-02/a.parquet", "damaged")
    assert through_parquet(wharf, "lake", *options)["id"].to_pylist() == ids


def test_many_small_files_keep_their_order_and_their_names(wharf):
    for number in range(300):
        wharf.write(f"lake/{number}.csv", "id\n" + f"{number}\n" * (1 if number % 70 else 9000))
    ids = through_parquet(wharf, "lake", "--memory", "2MiB")["id"].to_pylist()
    assert (ids, len(ids)) == (sorted(ids), 295 + 5 * 9000)
    wharf.write("lake/222.csv", "id\n1\nx\n")
    error = wharf.fail("lake", "t.db", "--type", "id=integer")
    assert place_of(error) == ("lake/222.csv", 3, "id", "x")


def test_parquet_is_known_by_its_content(wharf):
    write_parquet(wharf, "000000_0", id=[1])
    content = (wharf.folder / "000000_0").read_bytes()
    assert through_parquet(wharf, "000000_0").to_pydict() == {"id": [1]}
    assert through_parquet(wharf, "-", stdin=content).to_pydict() == {"id": [1]}


def test_inspect_covers_the_whole_input(wharf):
    wharf.write("t.csv", "id,v,day\n" + "1,2,2024-12-31\n" * 20_000 + "short\n2,2.5,\n")
    found = wharf.inspect("t.csv", "--memory", "1MiB")
    types = {column["name"]: column["type"] for column in found["columns"]}
    assert types == {"id": "INTEGER", "v": "FLOAT", "day": "DATE"}
    assert found["rows"] == 20_002
    assert found["first_rows"][0] == {"id": 1, "v": 2, "day": "2024-12-31"}
    assert "line 20002" in found["notes"][0]


def test_inspect_shows_parquet_to_programs_and_people(wharf):
    write_parquet(wharf, "t.parquet", big=pa.array([2**64 - 1], pa.uint64()), tags=[["a", None]])
    found = wharf.inspect("t.parquet")
    assert [column["type"] for column in found["columns"]] == ["BIG_INTEGER", "LIST"]
    assert (found["rows"], found["first_rows"]) == (1, [{"big": 2**64 - 1, "tags": ["a", None]}])
    shown = wharf.run("inspect", "t.parquet").stdout
    assert all(word in shown for word in ("tags", "LIST", str(2**64 - 1)))

"""What each mode leaves in a folder."""

import resource
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from tests.folders.lake import export, hidden, query, refusal, rows, tree
from tests.sinks.runs import write_parquet
from tests.sources.readback import through_parquet

BY_DAY = ["--partition-by", "day"]
OVERWRITE = ["--mode", "overwrite"]
DAYS = "id,day\n1,2025-03-01\n2,2025-03-02\n3,2025-03-01\n"
DAY_ROWS = [(1, "2025-03-01"), (2, "2025-03-02"), (3, "2025-03-01")]


def test_appends_come_back_in_their_order(wharf):
    for number in range(12):
        export(wharf, f"id\n{number}\n", target="lake/" if number == 0 else "lake")
    assert rows(wharf) == [(number,) for number in range(12)]
    assert through_parquet(wharf, "lake")["id"].to_pylist() == list(range(12))
    assert hidden(wharf) == []


def test_partitions_are_hive_folders(wharf):
    export(wharf, "shop,id,day\n7,1,2025-03-01\n,2,2025-03-02\n", "--partition-by", "DAY,shop")
    assert [name.rpartition("/")[0] for name in tree(wharf)] == [
        "day=2025-03-01/shop=7",
        "day=2025-03-02/shop=__HIVE_DEFAULT_PARTITION__",
    ]
    assert rows(wharf, "day", "shop") == [(1, "2025-03-01", "7"), (2, "2025-03-02", None)]
    assert query(wharf, "SELECT day FROM lake WHERE id = 2") == [(date(2025, 3, 2),)]


def test_no_partition_value_is_lost(wharf):
    values = ["..", ".", "/", "../../x", "", " ", "a=b", "100%", "%2F", "a\nb\0", "é*?{[", None]
    values.append("__HIVE_DEFAULT_PARTITION__")
    source = write_parquet(wharf, id=range(len(values)), k=values)
    wharf.export(source, "lake/", "--partition-by", "k")
    assert len(list((wharf.folder / "lake").iterdir())) == len(values)
    assert through_parquet(wharf, "lake").sort_by("id")["k"].to_pylist() == values
    # Arrow looks for the word only after decoding it.
    assert rows(wharf, "k")[:-1] == list(enumerate(values))[:-1]


def test_a_value_too_long_for_a_name_is_invalid(wharf):
    text = f"id,k\n1,{'x' * 253}\n2,{'x' * 254}\n3,{'/' * 85}\n"
    assert refusal(wharf, text, "--partition-by", "k")["line"] == 3
    assert not (wharf.folder / "lake").exists()
    export(wharf, text, "--partition-by", "k", "--on-invalid", "drop")
    assert rows(wharf, "k") == [(1, "x" * 253)]


def test_every_type_survives_partitioning(wharf):
    columns = {
        "flag": [True, None, False],
        "small": pa.array([-1, 2, None], pa.int8()),
        "float": [None, -0.0, 1e300],
        "exact": [Decimal("1.50"), None, Decimal(10**30)],
        "date": [date.min, date.max, None],
        "at": pa.array([1, None, -1], pa.timestamp("ns")),
        "text": ["", None, "x" * 100],
        "nothing": pa.nulls(3),
        "lists": [[[b"a"], None, []], None, [[None, b""]]],
        "record": [{"a": [1], "b": {"c": "x"}}, None, {"a": None, "b": None}],
        "map": pa.array([[("k", None)], [], None], pa.map_(pa.string(), pa.int64())),
    }
    source = write_parquet(wharf, id=range(3), k=[0, 0, 0], **columns)
    wharf.export(source, "lake/", "--partition-by", "k", "--verify")
    found = ds.dataset(wharf.folder / "lake").to_table()
    assert found.equals(pq.read_table(source).drop_columns("k"))


@pytest.mark.parametrize(
    ("options", "left", "note"),
    [
        ([], [DAY_ROWS[1]], "replaced 1 partition and kept 1"),
        (["--all-partitions"], [], "replaced 2 partitions and kept 0"),
    ],
)
def test_overwrite_replaces_the_partitions_written(wharf, options, left, note):
    export(wharf, DAYS, *BY_DAY)
    report = export(wharf, "id,day\n8,2025-03-01\n9,2025-03-09\n", *OVERWRITE, *options)
    assert rows(wharf, "day") == [*left, (8, "2025-03-01"), (9, "2025-03-09")]
    assert report["notes"] == [note]
    assert (wharf.folder / "lake/day=2025-03-02").exists() == bool(left)


def test_overwrite_knows_a_partition_that_another_program_spelled(wharf):
    table = pa.table({"id": [1], "k": ["a b"]})
    ds.write_dataset(
        table,
        wharf.folder / "lake",
        format="parquet",
        partitioning=["k"],
        partitioning_flavor="hive",
    )
    export(wharf, "id,k\n2,a b\n", *OVERWRITE)
    assert rows(wharf, "k") == [(2, "a b")]
    assert [path.name for path in (wharf.folder / "lake").iterdir()] == ["k=a%20b"]


@pytest.mark.parametrize("mode", ["overwrite", "recreate"])
@pytest.mark.parametrize("format_name", ["parquet", "csv"])
def test_only_data_files_of_the_format_are_removed(wharf, mode, format_name):
    export(wharf, "id\n1\n", "--to-format", format_name)
    (old,) = tree(wharf)
    others = ["README", "notes.txt", "_SUCCESS", ".old.csv", "_raw/a.csv", "docs/a.md", "b.tsv"]
    for name in others:
        wharf.write(f"lake/{name}", "id\n0\n")
    export(wharf, "id\n2\n", "--mode", mode, "--to-format", format_name)
    assert old not in tree(wharf)
    assert len(set(tree(wharf)) - set(others)) == 1
    assert set(tree(wharf)) > set(others)


def test_hives_nameless_files_are_data(wharf):
    pq.write_table(pa.table({"id": [1]}), wharf.write("lake/000000_0", b""))
    export(wharf, "id\n2\n", *OVERWRITE)
    assert rows(wharf) == [(2,)]


def test_recreate_changes_the_format_and_the_keys(wharf):
    export(wharf, DAYS, *BY_DAY, "--to-format", "csv")
    export(
        wharf, "id,k\n1,a\n", "--mode", "recreate", "--partition-by", "k", "--to-format", "parquet"
    )
    assert (rows(wharf, "k"), len(list((wharf.folder / "lake").iterdir()))) == ([(1, "a")], 1)


def test_an_append_takes_the_format_and_the_order_of_columns(wharf):
    wharf.write("lake/old.csv", "id,v,w\n1,a,b\n")
    export(wharf, "W,id\nc,2\n")
    export(wharf, "x,id\nd,3\n", "--add-columns")
    assert list(tree(wharf).values())[1:] == [b"id,v,w\n2,,c\n", b"id,v,w,x\n3,,,d\n"]


def test_an_append_keeps_the_types(wharf):
    export(wharf, "id,code\n1,x\n")
    export(wharf, "id,code\n2,7\n")
    assert refusal(wharf, "id,code\nthree,7\n")["column"] == "id"
    assert rows(wharf) == [(1, "x"), (2, "7")]


def test_a_key_that_old_files_hold_is_written_too(wharf):
    pq.write_table(pa.table({"k": ["a"], "id": [1]}), wharf.write("lake/k=a/0.parquet", b""))
    export(wharf, "id,k\n2,b\n")
    (new,) = (wharf.folder / "lake/k=b").iterdir()
    assert pq.ParquetFile(new).read().to_pydict() == {"k": ["b"], "id": [2]}


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (DAYS, ["--partition-by", "id"], 'partitioned by "day"'),
        (DAYS, ["--partition-by", "id", *OVERWRITE], 'partitioned by "day"'),
        (DAYS, ["--to-format", "csv"], "csv files cannot be added"),
        ("id\n1\n", [], "partition key"),
        ("id,day,more\n1,2025-03-01,x\n", [], '"more"'),
    ],
)
def test_what_does_not_fit_the_folder_is_refused(wharf, text, options, words):
    export(wharf, DAYS, *BY_DAY)
    before = tree(wharf)
    assert words in refusal(wharf, text, *options)["message"]
    assert tree(wharf) == before


@pytest.mark.parametrize(
    ("path", "words"),
    [("other/a.csv", "not a partition"), ("_delta_log/0.json", "Delta"), ("a.tsv", "which format")],
)
def test_a_folder_that_is_not_one_plain_table_is_refused(wharf, path, words):
    wharf.write("lake/a.csv", "id\n1\n")
    wharf.write(f"lake/{path}", "id\n1\n")
    before = tree(wharf)
    assert words in refusal(wharf, "id\n2\n", *OVERWRITE)["message"]
    assert tree(wharf) == before


@pytest.mark.parametrize(
    "arguments",
    [
        "lake/ --partition-by id,day",
        "lake/ --all-partitions",
        "lake/ --mode upsert --key id",
        "lake/ --rejects lake/bad.jsonl",
        "t.db --partition-by day",
        "- --partition-by day",
        "t.csv --mode overwrite --replace-where id=1",
    ],
)
def test_wrong_usage_writes_nothing(wharf, arguments):
    source = wharf.write("in.csv", DAYS)
    assert wharf.run("export", source, *arguments.split()).returncode == 2
    assert list(wharf.folder.iterdir()) == [source]


def test_thousands_of_partitions_need_few_descriptors(wharf):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    text = "id,k\n" + "".join(f"{number},{number % 2000}\n" for number in range(100_000))
    options = ["--partition-by", "k", "--memory", "1MiB", "--to-format", "csv"]
    export(wharf, text, *options, preexec_fn=limit_descriptors)
    files = {name.partition("/")[0]: content for name, content in tree(wharf).items()}
    assert len(files) == len(tree(wharf))
    assert files == {
        f"k={key}": ("id\n" + "".join(f"{n}\n" for n in range(key, 100_000, 2000))).encode()
        for key in range(2000)
    }


def test_a_large_export_is_rolled_into_several_files(wharf):
    text = pa.DictionaryArray.from_arrays([0] * 3000, ["x" * 100_000])
    wharf.export(write_parquet(wharf, v=text), "lake/", "--to-format", "csv")
    sizes = [path.stat().st_size for path in sorted((wharf.folder / "lake").iterdir())]
    assert (len(sizes), sum(sizes)) == (2, 3000 * 100_001 + 2 * len("v\n"))
    for path in (wharf.folder / "lake").iterdir():
        path.unlink()


@pytest.mark.parametrize("other", ["1.2.1", "beta"])
def test_partitions_that_are_text_are_not_taken_for_numbers(wharf, other):
    def export(rows, *options):
        wharf.export(wharf.write("in.csv", f"v,x\n{rows}"), "lake/", "--partition-by=v", *options)

    export(f"1.1,a\n1.10,b\n{other},c\n")
    export("1.10,B\n", "--mode=overwrite")
    export("1.1,new\n")
    found = ds.dataset(wharf.folder / "lake", partitioning="hive").to_table().to_pylist()
    assert {row["x"]: row["v"] for row in found} == {
        "a": "1.1",
        "new": "1.1",
        "B": "1.10",
        "c": other,
    }

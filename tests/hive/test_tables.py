"""What each mode does to each kind of table."""

import pytest

from tests.hive.database import FORMATS, ON_ONE_SERVER, STORED_AS
from tests.object_stores.bucket import Bucket
from tests.sinks.runs import rejected_lines, write_parquet

pytestmark = ON_ONE_SERVER

OLD = "id,v\n9,old\n"
NEW = "id,v\n1,a\n2,b\n"
NEW_ROWS = [(1, "a"), (2, "b")]
KEPT = ["Type", "Comment", "Location", "Serde Library", "InputFormat", "Storage Properties"]
AWKWARD = ["up\ndown", "a\1b", "c\rd", "back\\slash", "\\N", "", "plain"]


def definition(hive):
    details = hive.details()
    return [details.get(name) for name in KEPT], "team=sales" in details["Table Properties"]


@pytest.mark.parametrize("kind", ["managed", "external"])
@pytest.mark.parametrize("stored", FORMATS)
def test_every_mode_keeps_the_rest_of_the_definition(wharf, hive, stored, kind):
    external = f"LOCATION '{wharf.folder}/outside'" if kind == "external" else ""
    delimited = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'" if stored == "text" else ""
    hive.run(
        f"CREATE {'EXTERNAL' if external else ''} TABLE t (id int COMMENT 'the key', v string) "
        f"COMMENT 'it\\'s ours' {delimited} STORED AS {STORED_AS[stored]} {external} "
        "TBLPROPERTIES ('team'='sales')",
        "INSERT INTO t VALUES (9, 'old')",
    )
    before = definition(hive)
    hive.load(NEW, "--to-format", "parquet")
    assert hive.rows() == [*NEW_ROWS, (9, "old")]
    hive.load(NEW, "--mode", "overwrite", "--to-format", "orc")
    assert hive.rows() == NEW_ROWS
    hive.load("id,x,y\n1,2.5,true\n", "--mode", "recreate")
    assert (hive.rows(), definition(hive)) == ([(1, 2.5, True)], before)
    assert hive.run("DESCRIBE t")[0] == ["id", "bigint", "the key"]
    assert hive.debris() == []


def test_a_new_external_table_stays_external_in_another_format(wharf, hive):
    hive.load(OLD, "--location", "out side")
    hive.load(NEW, "--location", "out side", "--mode", "recreate", "--to-format", "orc")
    details = hive.details()
    assert (details["Type"], details["Location"]) == ("EXTERNAL", f"file:{wharf.folder}/out side")
    assert (hive.rows(), "Orc" in details["Serde Library"]) == (NEW_ROWS, True)
    assert "not --location" in hive.refusal(NEW, "--location", "elsewhere")["message"]

    hive.run("DROP TABLE t")
    assert "would become part" in hive.refusal(OLD, "--location", "out side")["message"]
    hive.load(OLD, "--location", "out side", "--mode", "overwrite")
    assert hive.rows() == [(9, "old")]


def test_files_of_others_are_not_removed_for_a_new_table(wharf, hive):
    notes = wharf.write("place/notes.txt", "mine")
    assert "notes.txt" in hive.refusal(NEW, "--location", "place", "--mode", "overwrite")["message"]
    assert (notes.read_text(), hive.tables()) == ("mine", [])


def test_a_new_text_table_holds_every_value(wharf, hive):
    hive.load(write_parquet(wharf, id=range(7), v=AWKWARD), "--compression", "gzip")
    assert hive.rows() == hive.extract()[0] == list(enumerate(AWKWARD))


@pytest.mark.parametrize(
    ("clauses", "invalid"),
    [
        ("", [0, 1, 2, 4]),
        ("PARTITIONED BY (k int)", [0, 1, 2, 4]),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' ESCAPED BY '\\\\'", [0, 2]),
        (
            "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'"
            " WITH SERDEPROPERTIES ('field.delim'=',', 'serialization.null.format'='')",
            [0, 2, 5],
        ),
        ("TBLPROPERTIES ('field.delim'=',', 'serialization.null.format'='')", [0, 2, 5]),
    ],
)
def test_a_value_that_the_text_of_a_table_cannot_hold_is_invalid(wharf, hive, clauses, invalid):
    is_partitioned = clauses.startswith("PARTITIONED")
    hive.run(
        f"CREATE TABLE t (id int, v string{'' if is_partitioned else ', k int'})"
        f" {clauses} STORED AS TEXTFILE"
    )
    values = [*AWKWARD, None]
    source = write_parquet(wharf, id=range(8), v=values, k=[1] * 8)
    assert hive.refusal(source)["line"] == 1
    report = hive.load(source, "--on-invalid", "drop", "--verify")
    assert rejected_lines(report) == [number + 1 for number in invalid]
    expected = [(n, value, 1) for n, value in enumerate(values) if n not in invalid]
    assert hive.rows() == hive.extract()[0] == expected


def test_a_text_table_has_its_own_separators(wharf, hive):
    hive.run(
        "CREATE TABLE t (id int, tags array<string>, m map<string,int>) ROW FORMAT DELIMITED "
        "FIELDS TERMINATED BY '\\t' COLLECTION ITEMS TERMINATED BY ',' MAP KEYS TERMINATED BY ':' "
        "STORED AS TEXTFILE"
    )
    hive.load(wharf.write("in.jsonl", '{"id":1,"tags":["a","b"],"m":{"x":1,"y":2}}\n'))
    assert [path.read_text() for path in (hive.folder / "t").iterdir()] == ["1\ta,b\tx:1,y:2\n"]
    assert hive.rows() == hive.extract()[0] == [(1, ["a", "b"], {"x": 1, "y": 2})]


def test_names_and_values_stay_text(wharf, hive):
    names = ["ID", "2025_sum", "order", 'a"b', "it's x", "`; DROP TABLE x --"]
    values = ["a'); DROP TABLE t; --", "${env:HOME}", "back\\", "é/ =%41"]
    columns = {name: range(4) for name in names}
    for mode in ["append", "overwrite"]:
        hive.load(write_parquet(wharf, **columns, k=values), "--partition-by", "k", "--mode", mode)
    assert hive.records(where="ID = 0") == [dict.fromkeys(names, 0) | {"k": values[0]}]
    assert [row[-1] for row in hive.rows()] == [row[-1] for row in hive.extract()[0]] == values
    assert "variable" in hive.refusal("${x},k\n1,a\n", "--add-columns")["message"]


def test_names_that_hive_cannot_have_leave_nothing(wharf, hive):
    error = wharf.fail(wharf.write("My T.csv", NEW), hive.url, status=2)
    assert "cannot be the name" in error["message"]
    assert "only in case" in hive.refusal("id,ID\n1,2\n")["message"]
    assert hive.refusal('id,"a,b"\n1,2\n', "--to-format", "avro")["code"] == "database"
    assert (hive.tables(), hive.debris()) == ([], [])


@pytest.mark.parametrize("stored", ["text", "orc"])
def test_columns_are_matched_left_out_and_added(hive, stored):
    hive.run(
        "CREATE TABLE t (id int, v string, w int) PARTITIONED BY (k int)"
        f" STORED AS {STORED_AS[stored]}"
    )
    hive.load("K,V,ID\n1,a,1\n")
    hive.load("2,b,5,1\n", "--no-header")
    assert "extra" in hive.refusal("id,k,extra\n3,2,x\n")["message"]
    hive.load("id,k,extra\n3,2,x\n", "--add-columns")
    expected = [(1, "a", None, None, 1), (2, "b", 5, None, 1), (3, None, None, "x", 2)]
    assert (hive.rows(), hive.extract()) == (expected, (expected, False))


def test_tables_whose_files_only_the_server_can_write_are_refused(hive):
    hive.run("CREATE TABLE plain (id int, v string) STORED AS ORC")
    buckets = "CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC"
    for reason, clauses in {
        "has buckets": buckets,
        "is transactional": f"{buckets} TBLPROPERTIES ('transactional'='true')",
        "has a format other": "STORED AS SEQUENCEFILE",
        "skip.header.line.count": "STORED AS TEXTFILE TBLPROPERTIES ('skip.header.line.count'='1')",
    }.items():
        hive.run(f"CREATE TABLE t (id int, v string) {clauses}")
        assert reason in hive.refusal(NEW)["message"]
        assert reason in hive.refusal(NEW, "--mode", "recreate")["message"]
        assert list((hive.folder / "t").iterdir()) == []
        hive.run("DROP TABLE t")
    hive.run("CREATE VIEW t AS SELECT * FROM plain")
    assert "is a view" in hive.refusal(NEW)["message"]


@pytest.mark.parametrize(
    "options",
    [
        ["--mode", "upsert"],
        ["--key", "id"],
        ["--to-format", "csv"],
        ["--compression", "zip"],
        ["--mode", "recreate", "--partition-by", "v"],
        ["--staging", "ftp://127.0.0.1/x"],
    ],
    ids=" ".join,
)
def test_options_that_hive_cannot_honour(hive, options):
    assert hive.refusal(NEW, *options, status=2)["code"] == "usage"


def test_a_dry_run_shows_the_definition(hive):
    plan = hive.load(NEW, "--dry-run", "--to-format", "orc", "--partition-by", "v")["plan"]
    assert "(`id` bigint) PARTITIONED BY (`v` string) STORED AS ORC" in plan["statements"][0]
    assert list(hive.folder.iterdir()) == []


def test_files_can_be_staged_in_another_storage(request, hive):
    bucket = Bucket(request)
    hive.load(OLD, "--staging", f"{bucket.url}/stage", "--verify")
    hive.load(NEW, "--staging", f"{bucket.url}/stage", "--mode", "overwrite")
    assert (hive.rows(), hive.debris()) == (NEW_ROWS, [])
    assert [key for key in bucket.objects() if not key.endswith("/")] == []


def test_a_table_is_not_written_from_itself(wharf, hive):
    hive.load(OLD)
    assert "is the source" in wharf.fail(hive.url, hive.url, "--source-table", "T")["message"]
    assert "part of the source" in hive.refusal(hive.folder / "t")["message"]
    error = wharf.fail(hive.url, f"{hive.folder}/t/", "--source-table", "t")
    assert "part of the source" in error["message"]
    wharf.export(hive.url, hive.url, "--source-table", "t", "--table", f"{hive.name}.copy")
    assert hive.rows("copy") == [(9, "old")]

"""An export on a cluster ends as it would on one machine."""

import pyarrow.dataset as ds
import pytest

from tests.cluster.runs import ON_CLUSTER, one_at_a_time, targets, task_count
from tests.program import rejects_of
from tests.sinks.runs import load, numbered, place, refusal, rejected_lines

pytestmark = [one_at_a_time, pytest.mark.usefixtures("cluster")]
# Batches of 64 KiB, and a task for every two.
IN_PIECES = [*ON_CLUSTER, "--memory", "1MiB", "--task-size", "100KiB"]
COUNT = 20_000


@targets("postgres", "mysql", "folder")
def test_one_file_is_split_and_goes_on_from_its_position(wharf, target):
    rows = [(number, number // 7000, f"line\none of {number}") for number in range(COUNT)]
    records = [f'{number},{day},"{text}"\n' for number, day, text in rows]
    records[15_000] = "15000,2\n"
    del rows[15_000]
    text = "id,day,v\n" + "".join(records)
    options = [*IN_PIECES, "--track", "day", "--on-invalid", "drop"]

    report = load(wharf, target, text, *options)
    assert task_count(report) > 3
    assert (report["rows"]["written"], rejected_lines(report)) == (COUNT - 1, [30_002])
    assert target.rows("integer", "integer", "string") == rows

    # The first two tie with the position, and one of them has been sent once before.
    report = load(wharf, target, text + records[-1] + "20000,2,tie\n20001,3,new\n", *options)
    assert (report["rows"]["written"], report["position"]["value"]) == (3, "3")
    more = [rows[-1], (20_000, 2, "tie"), (20_001, 3, "new")]
    assert target.rows("integer", "integer", "string") == rows + more
    assert set(target.debris()) <= {"_wharf_state"} or all(
        "position" in name for name in target.debris()
    )


@targets("postgres", "mysql")
def test_the_last_event_of_a_key_wins_across_tasks(wharf, target):
    target.create(
        "id int PRIMARY KEY, v varchar(40), CHECK (v <> 'bad')",
        "1, 'same'",
        "2, 'old'",
        "-1, 'missing'",
    )
    rows, text = numbered(COUNT, 20)
    text = text.replace("\n", ",false\n").replace("v,false", "v,gone")
    text += "1,same,false\n2,,true\n3,last,false\n30000,bad,false\n"
    options = ["--mode", "upsert", "--delete-flag", "gone", "--delete-missing", "--verify"]
    report = load(wharf, target, text, *IN_PIECES, *options, "--on-invalid", "drop")
    assert target.rows() == [rows[0], (1, "same"), (3, "last"), *rows[4:]]
    counts = {
        "read": COUNT + 4,
        "written": COUNT - 2,
        "unchanged": 1,
        "deleted": 1,
        "rejected": 1,
        "skipped": 3,
    }
    assert (report["rows"], report["removed"]) == (counts, 1)
    assert [entry["line"] for entry in rejects_of(report)] == [COUNT + 5]
    assert target.debris() == []


@targets("postgres")
def test_the_first_invalid_row_stops_an_overwrite(wharf, target):
    target.create("id int, v text, n serial", "9, 'old', 0")
    rows, text = numbered(COUNT, 20)
    broken = text.replace("\n9000,", "\nfirst,").replace("\n19000,", "\nsecond,")
    error = refusal(wharf, target, broken, *IN_PIECES, "--mode", "overwrite")
    assert place(error) == ("in.csv", 9002, "id", "first")
    assert (target.query("TABLE t"), target.debris()) == ([(9, "old", 0)], [])

    load(wharf, target, text, *IN_PIECES, "--mode", "overwrite", "--connections", "1")
    assert target.query("SELECT id, v FROM t ORDER BY n") == rows


@targets("postgres")
def test_an_append_is_published_by_copy_which_may_refuse_a_row(wharf, target):
    target.create("v varchar(40) NOT NULL, id smallint UNIQUE", "'old', -1")
    rows, text = numbered(COUNT, 20)
    plan = load(wharf, target, text, *IN_PIECES, "--dry-run")["plan"]
    assert any(sql.startswith("COPY public.t ") for sql in plan["statements"])
    load(wharf, target, text, *IN_PIECES, "--verify")
    assert target.query("SELECT id, v FROM t ORDER BY id") == [(-1, "old"), *rows]

    report = load(wharf, target, "id,v\n-2,a\n7,b\n-3,c\n", *IN_PIECES, "--on-invalid", "drop")
    assert (report["rows"]["written"], rejected_lines(report)) == (2, [3])
    assert target.query("SELECT v FROM t WHERE id < 0 ORDER BY id") == [("c",), ("a",), ("old",)]
    assert target.debris() == []


@targets("mysql")
def test_a_late_value_widens_the_column_of_a_recreated_table(wharf, target):
    target.create("other int", "1")
    text = "id,v\n" + "".join(f"{number},{number}\n" for number in range(COUNT)) + f"{COUNT},007\n"
    load(wharf, target, text, *IN_PIECES, "--mode", "recreate", "--key", "id")
    assert target.rows() == [*((number, str(number)) for number in range(COUNT)), (COUNT, "007")]
    assert target.debris() == []


def test_files_with_other_columns_are_filtered_into_partitions(wharf):
    wharf.write("in/a.csv", "id,shop\n1,x\n2,y\n")
    wharf.write("in/b.csv", "SHOP,tier,id\nx,gold,3\nz,none,4\n")
    wharf.export("in/b.csv", "out/", "--partition-by", "shop", "--rename", "SHOP=shop")
    options = ["--task-size", "1", "--where", "id < 4", "--mode", "overwrite", "--verify"]
    report = wharf.export("in/", "out/", *ON_CLUSTER, *options)
    assert (task_count(report), report["rows"]["skipped"]) == (2, 1)
    table = ds.dataset(wharf.folder / "out", partitioning="hive").to_table().sort_by("id")
    assert table.to_pydict() == {
        "id": [1, 2, 3, 4],
        "shop": ["x", "y", "x", "z"],
        "tier": [None, None, "gold", "none"],
    }

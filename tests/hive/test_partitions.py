"""Which partitions a run adds, replaces and keeps."""

import pytest

from tests.hive.database import FORMATS, ON_ONE_SERVER
from tests.sinks.runs import rejected_lines, write_parquet

pytestmark = ON_ONE_SERVER

DAYS = "id,day,shop\n1,2025-03-01,7\n2,2025-03-01,8\n3,2025-03-02,7\n4,,7\n"
BY_DAY = ["--partition-by", "day,shop"]
OVERWRITE = ["--mode", "overwrite"]
NULL_DAY = "day=__HIVE_DEFAULT_PARTITION__/shop=7"


def ids(hive):
    return [row[0] for row in hive.rows()]


@pytest.mark.parametrize("stored", FORMATS)
def test_overwrite_replaces_the_partitions_written(hive, stored):
    # Half of the formats make an external table.
    place = ["--location", "outside"] if stored in ("text", "orc") else []
    hive.load(DAYS, *BY_DAY, "--to-format", stored, *place, "--verify")
    hive.load("id,day,shop\n5,2025-03-02,7\n")
    report = hive.load("id,day,shop\n6,2025-03-01,7\n7,2025-03-09,7\n", *OVERWRITE)
    assert "replaced 1 partition and kept 3" in report["notes"]
    assert ids(hive) == [2, 3, 4, 5, 6, 7]
    hive.load("id,day,shop\n8,2025-03-02,7\n", *OVERWRITE, "--all-partitions")
    assert (hive.rows(), hive.partitions()) == ([(8, "2025-03-02", 7)], ["day=2025-03-02/shop=7"])
    assert hive.debris() == []


def test_a_scope_replaces_its_partitions_even_with_nothing(hive):
    hive.load(DAYS, *BY_DAY)
    scope = [*OVERWRITE, "--replace-where", "day = '2025-03-01'"]
    assert hive.refusal("id,day,shop\n5,2025-03-02,7\n", *scope)["line"] == 2
    hive.load("id,day,shop\n5,2025-03-01,7\n", *scope)
    assert (ids(hive), len(hive.partitions())) == ([3, 4, 5], 3)
    hive.load(
        "id,day,shop\n6,2025-03-01,7\n", *OVERWRITE, "--since", "2025-03-02", "--time-column", "day"
    )
    assert (ids(hive), hive.partitions()) == ([4, 5], ["day=2025-03-01/shop=7", NULL_DAY])


def test_a_scope_over_other_columns_takes_whole_files(hive):
    hive.load("id,v\n1,a\n2,a\n")
    hive.load("id,v\n3,b\n")
    assert (
        "both inside and outside"
        in hive.refusal("id,v\n1,c\n", *OVERWRITE, "--replace-where", "id = 1")["message"]
    )
    hive.load("id,v\n4,a\n", *OVERWRITE, "--replace-where", "v = 'a'")
    assert hive.rows() == [(3, "b"), (4, "a")]


def test_one_partition_goes_from_table_to_table(wharf, hive):
    hive.load(DAYS, *BY_DAY)
    copy = [hive.url, hive.url, "--source-table", "t", "--table", "copy", *BY_DAY, *OVERWRITE]
    for day in ["2025-03-01", "2025-03-02", "2025-03-01"]:
        wharf.export(*copy, "--partition", f"day={day}")
    assert hive.rows("copy") == [(1, "2025-03-01", 7), (2, "2025-03-01", 8), (3, "2025-03-02", 7)]


def test_keys_of_every_type(wharf, hive):
    text = "id,Flag,f,d,at,s\n1,true,1e21,12.50,2025-03-01 10:00:00.5, a b \n"
    options = ["--partition-by", "flag,f,d,at,s", "--type", "d=decimal(4,2),f=float", *OVERWRITE]
    hive.load(text, *options)
    hive.load(text, *options)
    assert hive.rows() == [(1, True, 10**21, 12.5, "2025-03-01 10:00:00.500000", " a b ")]
    assert hive.extract() == ([(1, True, 10**21, 12.5, "2025-03-01 10:00:00.500", " a b ")], False)


def test_a_key_that_would_read_as_null_is_invalid(wharf, hive):
    source = write_parquet(
        wharf, id=range(5), k=["", "__HIVE_DEFAULT_PARTITION__", "x" * 300, None, "a"]
    )
    report = hive.load(source, "--partition-by", "k", "--to-format", "orc", "--on-invalid", "drop")
    assert (rejected_lines(report), hive.rows()) == ([1, 2, 3], [(3, None), (4, "a")])


def test_a_partition_that_another_program_spelled_is_the_same(wharf, hive):
    wharf.write("outside/month=01/000000_0", "1\n")
    hive.run(
        "CREATE EXTERNAL TABLE t (id int) PARTITIONED BY (month int)"
        f" STORED AS TEXTFILE LOCATION '{wharf.folder}/outside'",
        "MSCK REPAIR TABLE t",
    )
    assert hive.extract("--partition", "month=1")[0] == [(1, 1)]
    hive.load("id,month\n2,1\n", *OVERWRITE)
    assert (hive.rows(), hive.partitions()) == ([(2, 1)], ["month=01"])


def test_files_outside_the_registered_partitions_stay_outside(wharf, hive):
    hive.load("id,k\n1,a\n2,b\n3,c\n", "--partition-by", "k", "--location", "outside")
    hive.run("ALTER TABLE t DROP PARTITION (k='a'), PARTITION (k='c')")
    assert hive.extract() == ([(2, "b")], False)
    assert "is in no partition" in hive.refusal("id,k\n4,a\n")["message"]
    hive.load("id,k\n4,a\n", *OVERWRITE, "--all-partitions")
    assert hive.rows() == [(4, "a")]
    assert [path.read_text() for path in wharf.folder.glob("outside/k=c/*")] == ["3\n"]


def test_a_partition_elsewhere_is_read_but_not_written(wharf, hive):
    hive.load("id,k\n1,a\n", "--partition-by", "k")
    wharf.write("elsewhere/rows", "2\n")
    hive.run(f"ALTER TABLE t ADD PARTITION (k='b') LOCATION '{wharf.folder}/elsewhere'")
    assert hive.extract() == ([(1, "a"), (2, "b")], False)
    assert "not in the table's own folder" in hive.refusal("id,k\n3,b\n", *OVERWRITE)["message"]
    assert hive.rows() == [(1, "a"), (2, "b")]


def test_the_keys_of_a_table_are_fixed(hive):
    hive.load(DAYS, *BY_DAY)
    assert "differs" in hive.refusal(DAYS, "--partition-by", "day")["message"]
    assert "not among the columns" in hive.refusal("id,day\n1,2025-03-01\n")["message"]
    assert "is partitioned" in hive.refusal(DAYS, "--mode", "recreate")["message"]


def test_many_partitions(hive):
    rows = [(number, number % 40) for number in range(400)]
    hive.load("id,k\n" + "".join(f"{n},{k}\n" for n, k in rows), "--partition-by", "k")
    assert hive.extract() == (rows, False)

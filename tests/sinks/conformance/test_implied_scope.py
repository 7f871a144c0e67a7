"""An overwrite under --partition, --since or --until replaces only the rows that they choose."""

import pytest

from tests.sinks.runs import load, refusal

OVERWRITE = ["--mode", "overwrite"]
ONE_DAY = ["--time-column", "at", "--since", "2025-03-02", "--until", "2025-03-03"]
TIMES = {
    "date": ["2025-03-01", "2025-03-02", "2025-03-02", "2025-03-03"],
    "timestamp": [
        "2025-03-01 23:59:59.999999",
        "2025-03-02 00:00:00",
        "2025-03-02 23:59:59.999999",
        "2025-03-03 00:00:00",
    ],
}
TIMES["timestamptz"] = [time + "+02:00" for time in TIMES["timestamp"]]
TIMES["string"] = TIMES["timestamp"]


def ids(table):
    return sorted(row[0] for row in table.read()[1])


@pytest.mark.parametrize("field_type", TIMES)
def test_one_day_is_run_again(wharf, table, field_type):
    def rows(first):
        return "id,at\n" + "".join(f"{n},{at}\n" for n, at in enumerate(TIMES[field_type], first))

    load(wharf, table, rows(1), "--type", f"at={field_type}")
    report = load(wharf, table, rows(11), *OVERWRITE, *ONE_DAY, "--time-zone", "+02:00")
    assert (report["rows"]["written"], report["rows"]["skipped"]) == (2, 2)
    assert ids(table) == [1, 4, 12, 13]


@pytest.mark.parametrize(
    ("folder", "value"), [("it%27s%5C", "it's\\"), ("__HIVE_DEFAULT_PARTITION__", "")]
)
def test_one_partition_is_run_again(wharf, table, folder, value):
    load(wharf, table, f"id,n,zone\n1,7,{value}\n2,7,other\n3,8,{value}\n")
    wharf.write(f"lake/n=7/zone={folder}/a.csv", "id\n4\n")
    wharf.write("lake/n=7/zone=other/a.csv", "id\n5\n")
    wharf.export("lake", *table.arguments, *OVERWRITE, "--partition", f"n=7/zone={folder}")
    assert ids(table) == [2, 3, 4]


def test_delete_missing_keeps_to_the_range(wharf, table):
    load(wharf, table, "id,at\n1,2025-03-01\n2,2025-03-02\n3,2025-03-02\n", "--key", "id")
    options = ["--mode", "upsert", "--delete-missing"]
    assert load(wharf, table, "id,at\n3,2025-03-02\n", *options, *ONE_DAY)["removed"] == 1
    assert ids(table) == [1, 3]
    load(wharf, table, "id,at\n3,2025-03-02\n", *options, "--where", "id > 2", status=2)


def test_a_range_that_the_table_cannot_show_is_refused(wharf, table):
    table.create("id integer", "1")
    text = "id,at\n2,2025-03-02\n"
    error = refusal(wharf, table, text, *OVERWRITE, *ONE_DAY, "--columns", "id")
    assert "--replace-where" in error["hint"]
    assert ids(table) == [1]

"""An overwrite that is limited to some rows removes whole files, or nothing."""

import pytest

from tests.folders.lake import export, refusal, rows, tree

OVERWRITE = ["--mode", "overwrite"]


@pytest.fixture
def three_days(wharf):
    export(wharf, "id,day\n1,2025-03-01\n2,2025-03-02\n3,2025-03-03\n", "--partition-by", "day")


@pytest.mark.usefixtures("three_days")
@pytest.mark.parametrize(
    "scope",
    [
        ["--since", "2025-03-02", "--time-column", "day"],
        ["--replace-where", "day >= '2025-03-02'"],
        ["--replace-where", "id > 1"],
    ],
)
def test_a_partition_in_scope_goes_though_it_gets_no_rows(wharf, scope):
    report = export(wharf, "id,day\n7,2025-03-02\n", *OVERWRITE, *scope)
    assert rows(wharf, "day") == [(1, "2025-03-01"), (7, "2025-03-02")]
    assert report["notes"] == ["replaced 2 partitions and kept 1"]


@pytest.mark.usefixtures("three_days")
def test_a_file_outside_the_scope_stays_in_a_partition_that_is_written(wharf):
    export(wharf, "id,day\n7,2025-03-01\n", *OVERWRITE, "--replace-where", "id > 2")
    assert rows(wharf, "day") == [(1, "2025-03-01"), (2, "2025-03-02"), (7, "2025-03-01")]


def test_one_partition_can_be_run_again(wharf):
    for day in (1, 2):
        wharf.write(f"raw/day={day}/a.csv", f"id\n{day}\n")
    wharf.export("raw", "lake/", "--partition-by", "day")
    wharf.write("raw/day=2/a.csv", "id\n7\n")
    wharf.export("raw", "lake/", "--partition", "day=2", *OVERWRITE)
    assert rows(wharf, "day") == [(1, "1"), (7, "2")]


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_file_that_is_partly_in_scope_is_refused(wharf, options):
    export(wharf, "id\n1\n2\n")
    before = tree(wharf)
    error = refusal(wharf, "id\n3\n", *OVERWRITE, "--replace-where", "id > 1", *options)
    assert (error["source"], tree(wharf)) == (f"lake/{next(iter(before))}", before)

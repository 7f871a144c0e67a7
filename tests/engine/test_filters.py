"""--where, --since and --until choose rows; with --partition they also limit what is replaced."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.program import rejects_of
from tests.sources.readback import through_parquet

ORDERS = """id,zip,total,placed,note
1,01234,9.5,2025-03-01 00:00:00,it's here
2,20000,100,2025-03-01 23:59:59.999999,
3,01234,25.25,2025-03-02 00:00:00,a AND b
4,30000,,,late
"""


def ids(wharf, source, *options):
    return through_parquet(wharf, source, *options).to_pydict()["id"]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("total > 10", [2, 3]),
        ("NOT (total > 10)", [1]),
        ("zip = '01234' AND total BETWEEN 10 AND 30", [3]),
        ("note = 'it''s here' OR note IS NULL", [1, 2]),
        ("placed::date = '2025-03-01' -- one day", [1, 2]),
        ("\"NOTE\" LIKE '%AND%'", [3]),
        ("placed < now() AND placed < current_date AND placed < current_timestamp", [1, 2, 3]),
        ("true", [1, 2, 3, 4]),
        ("1 = 0", []),
    ],
)
def test_where(wharf, condition, expected):
    assert ids(wharf, wharf.write("in.csv", ORDERS), "--where", condition) == expected


def test_rows_left_out_are_counted_and_lines_stay_true(wharf):
    rows = "".join(f"{number},{'x' if number == 90_000 else 1}\n" for number in range(100_000))
    wharf.write("in.csv", "id,v\n" + rows)
    options = ["--where", "id % 10 = 0", "--type", "v=integer", "--on-invalid", "drop"]
    report = wharf.export("in.csv", "out.csv", *options, "--memory", "4MiB")
    assert (report["rows"]["written"], report["rows"]["skipped"]) == (9_999, 90_000)
    assert [entry["line"] for entry in rejects_of(report)] == [90_002]


def test_a_tested_column_need_not_be_exported_and_may_be_renamed_or_typed(wharf):
    source = wharf.write("in.csv", ORDERS)
    assert ids(wharf, source, "--columns", "id", "--where", "total < 10") == [1]
    assert ids(wharf, source, "--rename", "total=sum", "--where", "sum < 10") == [1]
    typed = ["--columns", "id", "--type", "zip=integer", "--where", "zip < 2000"]
    assert ids(wharf, source, *typed) == [1, 3]


def test_a_late_value_decides_the_type_that_is_compared(wharf):
    source = wharf.write("in.csv", "id,v\n" + "1,2\n" * 400_000 + "2,2.4\n")
    assert ids(wharf, source, "--where", "v > 2") == [2]


def test_long_numbers_are_compared_exactly(wharf):
    source = wharf.write("in.csv", "id,ref\n1,70000000000000000001\n2,70000000000000000002\n")
    assert ids(wharf, source, "--where", "ref = 70000000000000000002") == [2]


def test_nested_values(wharf):
    table = pa.table({"id": [1, 2], "tags": [["a"], ["b"]], "at": [{"x": 1}, {"x": 2}]})
    pq.write_table(table, wharf.folder / "in.parquet")
    assert ids(wharf, "in.parquet", "--where", "list_contains(tags, 'b') AND \"at\".x = 2") == [2]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("totl > 1", "totl"),
        ("total >", "syntax"),
        ("total > avg(total)", "aggregate"),
        ("id IN (FROM read_csv('in.csv') SELECT id)", "disabled"),
    ],
)
def test_a_wrong_condition_is_named(wharf, condition, cause):
    error = wharf.fail(wharf.write("in.csv", ORDERS), "out.csv", "--where", condition, status=2)
    assert cause in error["message"]
    assert not (wharf.folder / "out.csv").exists()


def test_a_row_that_cannot_be_tested_is_invalid(wharf):
    wharf.write("in.csv", "id,day\n1,2025-03-01\n2,soon\n3,2025-01-01\n")
    options = ["--time-column", "day", "--since", "2025-02-01"]
    error = wharf.fail("in.csv", "out.csv", *options)
    assert (error["line"], error["column"]) == (3, "day")
    assert ids(wharf, "in.csv", *options, "--on-invalid", "drop") == [1]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--since", "2025-03-01", "--until", "2025-03-02"], [1, 2]),
        (["--since", "2025-03-01 00:00:01"], [2, 3]),
        (["--until", "2025-03-02T00:00:00Z", "--time-zone", "Europe/Berlin"], [1, 2, 3]),
    ],
)
def test_a_range_is_half_open(wharf, options, expected):
    source = wharf.write("in.csv", ORDERS)
    assert ids(wharf, source, "--time-column", "placed", *options) == expected


def test_instants_are_cut_at_midnight_in_the_zone(wharf):
    source = wharf.write("in.csv", "id,at\n1,2025-03-01T22:59:59Z\n2,2025-03-01T23:00:00Z\n")
    options = ["--time-column", "at", "--since", "2025-03-02"]
    assert ids(wharf, source, *options) == []
    assert ids(wharf, source, *options, "--time-zone", "Europe/Berlin") == [2]


def test_bounds_from_the_clock(wharf):
    now = datetime.now(timezone.utc)
    rows = "".join(f"{days},{(now - timedelta(days)).isoformat()}\n" for days in (0, 5, 10))
    source = wharf.write("in.csv", "id,at\n" + rows)
    options = ["--time-column", "at", "--since", "TODAY()-7d", "--until", "now() - 2h"]
    assert ids(wharf, source, *options) == [5]


@pytest.mark.parametrize(
    "options",
    [
        ["--since", "03/04/2025"],
        ["--since", "TODAY()-7"],
        ["--since", "2025-03-01", "--until", "2025-03-01"],
        [],
    ],
)
def test_a_wrong_range_is_refused(wharf, options):
    source = wharf.write("in.csv", ORDERS)
    wharf.fail(source, "out.csv", "--time-column", "placed", *options, status=2)


def test_partitions_outside_a_filter_are_not_read(wharf):
    for day in (1, 2):
        wharf.write(f"lake/day={date(2025, 3, day)}/zone=a/x.csv", f"id\n{day}\n{day + 10}\n")
    wharf.write("lake/day=2025-03-03/zone=b/x.parquet", "damaged")
    assert ids(wharf, "lake", "--since", "2025-03-02", "--until", "2025-03-03") == [2, 12]
    assert ids(wharf, "lake", "--where", "zone = 'a' AND id BETWEEN 2 AND 11") == [11, 2]
    assert ids(wharf, "lake", "--until", "2020-01-01") == []
    wharf.fail("lake", "out.csv", "--where", "zone = 'a' AND id = 1 OR id = 3")


@pytest.mark.parametrize("day", ["2025-03-01", "2025-02-28"])
def test_a_column_of_the_files_is_not_judged_by_a_folder_of_its_name(wharf, day):
    wharf.write("lake/day=2025-03-01/x.csv", f"id,day\n1,{day}\n")
    wharf.write("lake/day=2025-03-02/x.csv", f"id,day\n2,2025-03-02\n3,{day}\n")
    assert ids(wharf, "lake", "--where", f"day = '{day}'") == [1, 3]


@pytest.mark.parametrize("with_column", [range(1, 2), range(28, 29), range(20, 29)])
def test_a_column_that_only_other_folders_have_is_found(wharf, with_column):
    for n in range(1, 29):
        rows = f"id,day\n{n},2025-02-10\n" if n in with_column else f"id\n{n}\n"
        wharf.write(f"lake/day={date(2025, 2, n)}/x.csv", rows)
    assert ids(wharf, "lake", "--where", "day = '2025-02-10'") == sorted([10, *with_column])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("n > 10", [3]), ("n > '10'", [3]), ("n = 10", []), ("n < 9.5", [1])],
)
def test_numbers_of_a_long_type_compare_as_numbers(wharf, condition, expected):
    numbers = pa.array(map(Decimal, ["9", "9.60", "100"]), pa.decimal256(60, 2))
    pq.write_table(pa.table({"id": [1, 2, 3], "n": numbers}), wharf.folder / "long.parquet")
    assert ids(wharf, "long.parquet", "--where", condition) == expected


@pytest.mark.parametrize("long", ["1" + "0" * 40, "0." + "3" * 40])
def test_a_number_too_long_to_compare_is_invalid(wharf, long):
    wharf.write("t.csv", f"id,n\n1,9\n2,{long}\n3,20\n")
    error = wharf.fail("t.csv", "out.csv", "--where", "n > '10'")
    assert (error["line"], error["column"]) == (3, "n")
    assert ids(wharf, "t.csv", "--where", "n > 10", "--on-invalid", "drop") == [3]
    assert ids(wharf, "t.csv", "--type", "n=string", "--where", f"n = '{long}'") == [2]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ("1.234;12,75\n5;3,50\n", ["--where", "n > 1000"], "1234"),
        ("1.234;12,75\n", [], "1234"),
        ("1.234;a\n1.234,5;b\n", ["--where", "other = 'a'"], "1234"),
        ("1.234;12.75\n", [], "1.234"),
    ],
)
def test_what_is_left_out_still_says_how_numbers_are_spelled(wharf, rows, options, expected):
    source = wharf.write("in.csv", f"n;other\n{rows}")
    assert wharf.run("export", source, "-", "--columns", "n", *options).stdout == f"n\n{expected}\n"

"""The standard dialect, through a driver that claims to be of a server that Wharf does not know."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.sinks.runs import INVALID, check_values, load, refusal, rejected_lines

NEW = "id,v\n1,a\n"
OLD_ROWS = [(9, "old")]
NO_TRANSACTIONS = {"CLAIM_TRANSACTIONS": "0"}
DEFINITIONS_COMMIT = {"CLAIM_TRANSACTIONS": "3"}

COLUMNS = {
    "integer": ("integer", [("-2147483648", -(2**31)), ("2147483648", INVALID), ("1.5", INVALID)]),
    "numeric(5,2)": ("decimal", [("-999.99", Decimal("-999.99")), ("0.001", INVALID)]),
    "double precision": ("float", [("0.30000000000000004", 0.1 + 0.2), ("NaN", INVALID)]),
    "varchar(2)": ("string", [("é😀", "é😀"), ("", ""), ("ab ", INVALID)]),
    "date": ("date", [("2024-02-29", date(2024, 2, 29)), ("2024-01-01 10:00:00", INVALID)]),
    "timestamp(3)": (
        "timestamp",
        [
            ("2024-01-01 10:00:00.125", datetime(2024, 1, 1, 10, 0, 0, 125000)),
            ("2024-01-01 10:00:00.1255", INVALID),
        ],
    ),
}


@pytest.fixture
def other(table, disguised_driver):
    return table.with_settings(Driver=disguised_driver, Protocol="7.4-0")


@pytest.mark.parametrize("sql_type", COLUMNS)
def test_values_are_checked_against_the_catalog(wharf, other, sql_type):
    other.create(f"id bigint, v {sql_type}")
    check_values(wharf, other, *COLUMNS[sql_type], "--verify")


def test_a_table_is_made_of_the_types_that_the_driver_offers(wharf, other):
    text = "id,f,d,day,v\n1,0.5,12.50,2024-02-29,é\n"
    load(wharf, other, text, "--type", "d=decimal(5,2)")
    load(wharf, other, text, "--mode", "overwrite", "--verify")
    assert other.read()[1] == [(1, 0.5, Decimal("12.50"), date(2024, 2, 29), "é")]


def test_a_refused_row_is_left_out(wharf, other):
    other.create("id bigint PRIMARY KEY, v text", "9, 'old'")
    assert rejected_lines(load(wharf, other, NEW + "9,b\n", "--on-invalid", "drop")) == [3]
    assert other.rows() == [(1, "a"), *OLD_ROWS]


@pytest.mark.parametrize(
    ("options", "claims", "named"),
    [
        (["--mode", "upsert"], {}, "--mode upsert"),
        (["--mode", "overwrite", "--replace-where", "id < 5"], {}, "--replace-where"),
        (["--mode", "recreate"], {}, "--mode recreate"),
        (["--online"], {}, "--online"),
        ([], NO_TRANSACTIONS, "no transactions"),
        ([], {"CLAIM_SERVER": "MySQL"}, "mysql"),
        (["--rename", "v=w", "--add-columns"], DEFINITIONS_COMMIT, "--add-columns"),
    ],
)
def test_what_is_not_safe_is_refused_by_name(wharf, other, options, claims, named):
    other.create("id bigint PRIMARY KEY, v text", "9, 'old'")
    error = refusal(wharf, other, NEW, *options, env=claims)
    assert error["code"] == "refused"
    assert named in error["message"]
    assert other.rows() == OLD_ROWS


def test_where_definitions_commit_only_an_existing_table_is_loaded(wharf, other):
    assert "creating the table" in refusal(wharf, other, NEW, env=DEFINITIONS_COMMIT)["message"]
    assert not other.exists()
    other.create("id bigint, v text", "9, 'old'")
    load(wharf, other, NEW, "--mode", "overwrite", env=DEFINITIONS_COMMIT)
    assert other.rows() == [(1, "a")]


def test_a_warning_about_a_value_makes_its_row_invalid(wharf, other):
    other.create("id bigint, v text")
    other.execute("""
        CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          RAISE WARNING 'cut short' USING ERRCODE = '01004';
          NEW.v = left(NEW.v, 1);
          RETURN NEW;
        END $$;
        CREATE TRIGGER cut BEFORE INSERT ON t FOR EACH ROW WHEN (length(NEW.v) > 1)
        EXECUTE FUNCTION cut()""")
    assert rejected_lines(load(wharf, other, NEW + "2,long\n3,c\n", "--on-invalid", "drop")) == [3]
    assert other.rows() == [(1, "a"), (3, "c")]

"""Options that need a table: scopes, added columns, reasons and verifying."""

import pytest

from tests.program import rejects_of
from tests.sinks.runs import load, refusal, rejected_lines

DAYS = ("id bigint PRIMARY KEY, v varchar(9)", "1, 'mon'", "2, 'mon'", "3, 'tue'")
MONDAY = ["--replace-where", "v = 'mon'"]


@pytest.mark.parametrize("mode", [["overwrite"], ["upsert", "--delete-missing"]])
def test_replace_where_limits_what_goes(wharf, table, mode):
    table.create(*DAYS)
    text = "id,v\n2,mon\n4,mon\n5,wed\n6,\n"
    options = ["--mode", *mode, *MONDAY]
    assert refusal(wharf, table, text, *options)["line"] == 4
    assert rejected_lines(load(wharf, table, text, *options, "--on-invalid", "drop")) == [4, 5]
    assert table.rows() == [(2, "mon"), (3, "tue"), (4, "mon")]
    load(wharf, table, "id,v\n", *options, "--verify")
    assert table.rows() == [(3, "tue")]


@pytest.mark.parametrize("mode", ["append", "overwrite", "upsert"])
def test_add_columns_adds_what_the_table_lacks(wharf, table, mode):
    table.create("id bigint PRIMARY KEY", "1")
    text = "id,n\n2,7\n"
    assert '"n"' in refusal(wharf, table, text, "--mode", mode)["message"]
    load(wharf, table, text, "--mode", mode, "--add-columns", "--dry-run")
    assert table.columns() == ["id"]
    load(wharf, table, text, "--mode", mode, "--add-columns")
    kept = [] if mode == "overwrite" else [(1, None)]
    assert table.rows("integer", "integer") == [*kept, (2, 7)]


def test_the_error_column_says_what_became_null(wharf, target):
    options = ["--type", "n=integer,d=date", "--on-invalid", "null", "--error-column", "why"]
    load(wharf, target, "id,n,d\n1,5,\n2,five,soon\n3\n4,x,\n", *options)
    assert target.rows("integer", "integer", "date", "string") == [
        (1, 5, None, None),
        (2, None, None, "n: is not a number; d: is not a valid date or time"),
        (4, None, None, "n: is not a number"),
    ]


@pytest.mark.parametrize("mode", ["append", "upsert"])
def test_null_mends_a_value_that_the_server_refuses(wharf, table, mode):
    table.create("id bigint PRIMARY KEY, v varchar(9) UNIQUE", "1, 'taken'")
    report = load(wharf, table, "id,v\n2,taken\n3,free\n", "--mode", mode, "--on-invalid", "null")
    assert table.rows() == [(1, "taken"), (2, None), (3, "free")]
    assert [(entry["line"], entry["action"]) for entry in rejects_of(report)] == [(2, "nulled")]


@pytest.mark.parametrize("mode", ["append", "overwrite", "recreate", "upsert"])
def test_verify_accepts_every_type(wharf, table, mode):
    text = (
        "id,f,n,b,d,t,z,s,x\n"
        "1,0.1,12.50,true,2024-02-29,2024-01-01 10:00:00.25,2024-01-01T10:00:00+02:00,é ,\\x00ff\n"
        '2,1e-300,-0.01,false,1971-01-01,1971-01-01 00:00:00,2030-01-01T00:00:00Z,"",\n'
        "3,,,,,,,,\n"
    )
    options = ["--type", "n=decimal(10,2),x=binary", "--verify"]
    load(wharf, table, text, *options, *(["--key", "id"] if mode == "upsert" else []))
    load(wharf, table, text.replace("0.1", "0.3"), *options, "--mode", mode)
    assert len(table.read()[1]) == (6 if mode == "append" else 3)


def test_a_row_without_a_parent_in_its_own_table_is_invalid(wharf, table):
    table.create("id bigint PRIMARY KEY, boss bigint, FOREIGN KEY (boss) REFERENCES t (id)")
    text = "id,boss\n1,2\n2,3\n3,\n4,404\n5,4\n"
    assert refusal(wharf, table, text)["line"] == 5
    assert rejected_lines(load(wharf, table, text, "--on-invalid", "drop")) == [5, 6]
    assert table.rows("integer", "integer") == [(1, 2), (2, 3), (3, None)]

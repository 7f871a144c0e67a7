"""Keyed modes where rows depend on each other, on a scope or on a guessed type."""

import pytest

from tests.sinks.runs import load, refusal, rejected_lines

UPSERT = ["--mode", "upsert"]
MIRROR = [*UPSERT, "--delete-missing"]
DROP = ["--on-invalid", "drop"]
TREE = "id bigint PRIMARY KEY, p bigint, {}FOREIGN KEY (p) REFERENCES t (id) {}"


@pytest.mark.parametrize("action", ["ON DELETE CASCADE", "ON DELETE SET NULL"])
def test_a_delete_never_cascades_to_rows_of_the_source(wharf, table, action):
    table.create(TREE.format("", action), "1, NULL", "2, 1", "3, 2")
    assert "cascade" in refusal(wharf, table, "id,p\n2,1\n3,2\n", *MIRROR)["message"]
    text = "id,p,gone\n1,,true\n2,1,\n"
    assert "cascade" in refusal(wharf, table, text, *UPSERT, "--delete-flag", "gone")["message"]
    assert table.rows("integer", "integer") == [(1, None), (2, 1), (3, 2)]
    assert load(wharf, table, "id,p\n3,\n", *MIRROR)["removed"] == 2
    assert table.rows("integer", "integer") == [(3, None)]


def test_a_missing_row_frees_its_unique_value_in_a_tree(wharf, table):
    table.create(TREE.format("e varchar(9) UNIQUE, ", ""), "1, NULL, 'a'", "2, NULL, 'b'")
    load(wharf, table, "id,p,e\n1,,a\n3,,b\n", *MIRROR)
    assert table.rows("integer", "integer", "string") == [(1, None, "a"), (3, None, "b")]


@pytest.mark.parametrize("name", ["s", "c", "r"])
def test_a_table_may_have_the_name_of_an_alias(wharf, table, name):
    table.table = name
    table.create("id bigint PRIMARY KEY, v varchar(9)", "1, 'a'", "2, 'b'")
    load(wharf, table, "id,v\n1,x\n", *MIRROR)
    assert table.rows() == [(1, "x")]


def test_a_long_shift_of_unique_values_loses_no_row(wharf, table):
    table.create("id bigint PRIMARY KEY, u bigint UNIQUE")
    for shift in (0, 1):
        text = "id,u\n" + "".join(f"{id},{id + shift}\n" for id in range(1100))
        assert load(wharf, table, text, *UPSERT, *DROP)["rows"]["written"] == 1100


def test_a_flagged_row_does_not_delete_outside_the_scope(wharf, table):
    table.create("id bigint PRIMARY KEY, v varchar(9)", "1, 'mon'", "2, 'tue'", "3, 'mon'")
    options = [*MIRROR, *DROP, "--delete-flag", "gone", "--replace-where", "v = 'mon'"]
    report = load(wharf, table, "id,v,gone\n1,,true\n2,,true\n3,mon,\n", *options)
    assert rejected_lines(report) == [3]
    assert table.rows() == [(2, "tue"), (3, "mon")]


def test_an_order_is_never_guessed_to_be_text(wharf, table):
    table.create("id bigint PRIMARY KEY, v varchar(9)")
    text = "id,v,seq\n1,ten,10\n1,nine,9\n2,x,oops\n"
    options = [*UPSERT, *DROP, "--order-by", "seq"]
    assert refusal(wharf, table, text, *options)["code"] == "ambiguous"
    assert rejected_lines(load(wharf, table, text, *options, "--type", "seq=integer")) == [4]
    assert table.rows() == [(1, "ten")]


def test_an_order_keeps_its_nanoseconds(wharf, table):
    table.create("id bigint PRIMARY KEY, v varchar(9)")
    text = "id,v,at\n1,late,2024-01-01T10:00:00.0000009Z\n1,early,2024-01-01T10:00:00.0000001Z\n"
    load(wharf, table, text, *UPSERT, "--order-by", "at")
    assert table.rows() == [(1, "late")]

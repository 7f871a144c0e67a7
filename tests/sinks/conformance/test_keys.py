"""Upsert and update: matching, duplicates, deletes and counts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sinks.runs import load, numbered, place, refusal, rejected_lines, started

UPSERT = ["--mode", "upsert"]
DROP = ["--on-invalid", "drop"]
KEYED = "id bigint PRIMARY KEY, v varchar(9)"
OLD = ("1, 'a'", "2, 'b'", "3, 'c'")
OLD_ROWS = [(1, "a"), (2, "b"), (3, "c")]


def counts(report):
    return {name: count for name, count in report["rows"].items() if count and name != "read"}


def test_upsert_writes_only_what_differs(wharf, table):
    table.create(KEYED, *OLD)
    report = load(wharf, table, "id,v\n1,a\n2,B\n3,c \n4,\n", *UPSERT)
    assert counts(report) == {"written": 3, "unchanged": 1}
    assert table.rows() == [(1, "a"), (2, "B"), (3, "c "), (4, None)]
    assert counts(load(wharf, table, "id,v\n4,\n1,\n", *UPSERT)) == {"written": 1, "unchanged": 1}
    assert table.debris() == []


def test_update_skips_rows_without_a_match_and_keeps_other_columns(wharf, table):
    table.create(f"{KEYED}, kept varchar(9) NOT NULL", "1, 'a', 'k'")
    report = load(wharf, table, "id,v\n1,new\n9,x\n", "--mode", "update")
    assert counts(report) == {"written": 1, "skipped": 1}
    assert table.rows() == [(1, "new", "k")]


def test_a_key_needs_no_unique_index(wharf, table):
    table.create("id bigint, v varchar(9)", "1, 'a'", "1, 'new'", "2, 'b'", "2, 'c'")
    assert refusal_status(wharf, table, "id,v\n1,new\n", *UPSERT) == "usage"
    report = load(wharf, table, "id,v\n1,new\n2,x\n3,y\n", *UPSERT, "--key", "id")
    assert counts(report) == {"written": 3}
    assert table.rows() == [(1, "new"), (1, "new"), (2, "x"), (2, "x"), (3, "y")]


def refusal_status(wharf, table, text, *options):
    return load(wharf, table, text, *options, status=2)["error"]["code"]


@pytest.mark.parametrize("mode", ["upsert", "append", "recreate"])
def test_a_new_table_gets_the_key_and_the_last_row_of_each(wharf, table, mode):
    report = load(wharf, table, "id,v\nx,first\ny,b\nx,last\n", "--mode", mode, "--key", "id")
    assert counts(report) == {"written": 2, "skipped": 1}
    load(wharf, table, "id,v\ny,again\nY,upper\n", *UPSERT)
    assert table.rows("string", "string") == [("Y", "upper"), ("x", "last"), ("y", "again")]


def test_a_null_key_is_invalid(wharf, table):
    table.create("shop bigint, zone varchar(9), n bigint")
    error = refusal(wharf, table, "shop,zone,n\n1,,5\n", *UPSERT, "--key", "shop,zone")
    assert place(error) == ("in.csv", 2, "zone", None)


def test_only_the_key_matches_rows(wharf, table):
    table.create("id bigint PRIMARY KEY, code varchar(9) UNIQUE, v varchar(9)", "1, 'AA', 'old'")
    text = "id,code,v\n7,BB,new\n8,AA,new\n"
    assert refusal(wharf, table, text, *UPSERT)["line"] == 3
    assert table.rows() == [(1, "AA", "old")]
    assert rejected_lines(load(wharf, table, text, *UPSERT, *DROP)) == [3]
    assert table.rows() == [(1, "AA", "old"), (7, "BB", "new")]


def test_a_row_may_take_a_unique_value_that_a_later_one_gives_up(wharf, table):
    table.create("id bigint PRIMARY KEY, v varchar(9) UNIQUE", *OLD)
    assert counts(load(wharf, table, "id,v\n1,b\n2,c\n3,d\n", *UPSERT)) == {"written": 3}
    assert table.rows() == [(1, "b"), (2, "c"), (3, "d")]


@pytest.mark.parametrize("order", [["--order-by", "seq"], ["--columns", "id,v"]])
def test_the_last_event_of_a_key_wins(wharf, table, order):
    table.create("id bigint PRIMARY KEY, v varchar(9) NOT NULL", "5, 'old'")
    text = "seq,id,v,gone\n1,5,,true\n2,5,back,false\n3,6,x,false\n4,6,,true\n"
    report = load(wharf, table, text, *UPSERT, "--delete-flag", "gone", *order)
    assert counts(report) == {"written": 1, "deleted": 1, "skipped": 2}
    assert table.rows() == [(5, "back")]


def test_order_by_outranks_source_order(wharf, table):
    table.create(KEYED)
    load(wharf, table, "id,v,seq\n1,ten,10\n1,nine,9\n2,a,1\n2,b,1\n", *UPSERT, "--order-by", "seq")
    assert table.rows() == [(1, "ten"), (2, "b")]


@pytest.mark.parametrize("threads", [1, 4])
def test_the_last_row_wins_across_batches(wharf, table, threads):
    table.create("id bigint PRIMARY KEY, v bigint")
    text = "id,v\n" + "".join(f"{number % 10},{number}\n" for number in range(30_000))
    load(wharf, table, text, *UPSERT, "--threads", threads, "--memory", "4MiB")
    assert table.rows("integer", "integer") == [(key, 29_990 + key) for key in range(10)]


def test_delete_missing_stays_within_its_limit(wharf, table):
    table.create(KEYED, *OLD)
    options = [*UPSERT, "--delete-missing", "--max-removed"]
    for limit in ("1", "50%"):
        assert "2 rows" in refusal(wharf, table, "id,v\n1,x\n", *options, limit)["message"]
    assert table.rows() == OLD_ROWS
    assert load(wharf, table, "id,v\n1,x\n", *options, "2")["removed"] == 2
    assert table.rows() == [(1, "x")]


def test_a_rejected_rows_key_counts_as_present(wharf, table):
    table.create(KEYED, *OLD)
    options = [*UPSERT, "--delete-missing", *DROP]
    for unreadable in ("two,x", "2,x,x"):
        assert refusal(wharf, table, f"id,v\n1,a\n{unreadable}\n", *options)["line"] == 3
    table.execute(f"ALTER TABLE {table.quoted(table.table)} ADD n bigint")
    assert load(wharf, table, "id,n\n1,1\n2,bad\n", *options)["removed"] == 1
    assert table.rows("integer", "string", "integer") == [(1, "a", 1), (2, "b", None)]


def test_a_dry_run_gives_the_counts_of_the_run(wharf, table):
    text = "id,v,gone\n1,a,\n2,x,\n2,y,\n4,d,\n5,,true\n"
    options = [*UPSERT, "--key", "id", "--delete-flag", "gone", "--delete-missing"]
    first = load(wharf, table, text, *options, "--dry-run")
    assert counts(first) == {"written": 3, "deleted": 1, "skipped": 1}
    assert not table.exists()
    table.create(KEYED, *OLD)
    planned = load(wharf, table, text, *options, "--dry-run")
    assert table.rows() == OLD_ROWS
    real = load(wharf, table, text, *options)
    assert counts(real) == {"written": 2, "unchanged": 1, "deleted": 1, "skipped": 1}
    assert (planned["rows"], planned["removed"]) == (real["rows"], 1)


def test_refused_rows_are_found_among_many(wharf, table):
    table.create("id bigint PRIMARY KEY, v varchar(9) CHECK (v <> 'bad')", *OLD)
    rows, _ = numbered(20_000)
    bad = {2, 7_000, 7_001, 19_999}
    text = "id,v\n" + "".join(f"{id},{'bad' if id in bad else v}\n" for id, v in rows)
    report = load(wharf, table, text, *UPSERT, *DROP, "--memory", "1MiB", "--verify")
    assert rejected_lines(report) == sorted(id + 2 for id in bad)
    assert table.rows() == sorted([(2, "b"), *(row for row in rows if row[0] not in bad)])


@pytest.mark.parametrize("mode", ["upsert", "update", "overwrite"])
def test_odd_names_work_with_keys(wharf, table, mode):
    table.table = "My T"
    header = 'ID,2025_sum,order,"a""b",it\'s x\n'
    load(wharf, table, header + "1,a,a,a,a\n", "--key", "ID,order")
    load(wharf, table, header + "1,b,a,b,b\n", "--mode", mode, "--verify")
    assert table.rows() == [(1, "b", "a", "b", "b")]


def test_two_upserts_at_once_both_arrive(wharf, table):
    table.create("id bigint, v varchar(9)")
    rows, _ = numbered(6_000)
    for name, part in (("a.csv", rows[:4_000]), ("b.csv", rows[2_000:])):
        wharf.write(name, "id,v\n" + "".join(f"{id},{v}\n" for id, v in part))
    options = [*table.arguments, *UPSERT, "--key", "id"]
    with started(wharf, "a.csv", *options) as first, started(wharf, "b.csv", *options) as second:
        assert (first.wait(), second.wait()) == (0, 0), first.stderr.read() + second.stderr.read()
    assert table.rows() == rows


EVENTS = st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["a", "A", "b", ""]), st.booleans()))


@given(events=EVENTS, delete_missing=st.booleans())
def test_an_upsert_ends_as_its_events_say(wharf, table, events, delete_missing):
    if not table.exists():
        table.create(KEYED, *OLD)
    model = dict(table.rows())
    for key, value, gone in events:
        model[key] = value or None
        if gone:
            del model[key]
    if delete_missing:
        model = {key: model[key] for key, _, _ in events if key in model}
    text = "id,v,gone\n" + "".join(f"{key},{value},{gone}\n" for key, value, gone in events)
    options = ["--delete-missing"] if delete_missing else []
    load(wharf, table, text, *UPSERT, "--delete-flag", "gone", "--verify", *options)
    assert table.rows() == sorted(model.items())


def test_headerless_text_takes_its_key_by_the_tables_name(wharf, table):
    table.create("id integer, v varchar(9)", "1, 'old'")
    load(wharf, table, "1,new\n2,more\n", "--no-header", "--mode", "upsert", "--key", "id")
    assert table.rows() == [(1, "new"), (2, "more")]

"""A large upsert reads the table, and stages only the rows that differ from it."""

import random

import pytest

from tests.sinks.runs import load, rejected_lines

UPSERT = ["--mode", "upsert"]
COUNT = 6000
PADDING = "x" * 30


def csv_of(rows):
    return "id,v\n" + "".join(f"{key},{value}\n" for key, value in rows)


def counts(report):
    return {name: count for name, count in report["rows"].items() if count and name != "read"}


def upsert(wharf, table, text, *options):
    report = load(wharf, table, text, *UPSERT, *options)
    assert report["plan"]["method"].startswith("compare with the table")
    return report


@pytest.mark.usefixtures("_either_transport")
@pytest.mark.parametrize("memory", ["512MiB", "1MiB"])
def test_the_last_row_of_each_key_wins_and_is_counted(wharf, table, memory):
    chance = random.Random(7)
    old = dict.fromkeys(range(20_000), PADDING)
    sent = [
        (chance.randrange(21_000), chance.choice([PADDING, PADDING, "new", PADDING.upper()]))
        for _ in range(30_000)
    ]
    table.create("id int PRIMARY KEY, v varchar(40)")
    load(wharf, table, csv_of(old.items()))
    last = dict(sent)
    unchanged = sum(old.get(key) == value for key, value in last.items())
    expected = {
        "written": len(last) - unchanged,
        "unchanged": unchanged,
        "skipped": len(sent) - len(last),
    }
    assert counts(upsert(wharf, table, csv_of(sent), "--memory", memory, "--dry-run")) == expected
    assert counts(upsert(wharf, table, csv_of(sent), "--memory", memory)) == expected
    assert dict(table.rows()) == old | last


def test_keys_that_only_the_collation_equates_still_take_turns(wharf, table):
    table.create("id varchar(20) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, v varchar(40)")
    rows = [(f"k{number}", PADDING) for number in range(COUNT)]
    load(wharf, table, csv_of(rows))
    assert counts(upsert(wharf, table, csv_of(rows))) == {"unchanged": COUNT}
    report = load(wharf, table, csv_of([("K1", "early"), *rows]), *UPSERT)
    assert counts(report) == {"unchanged": COUNT, "skipped": 1}
    assert table.query("SELECT id, v FROM t WHERE id = 'k1'") == [("k1", PADDING)]


def test_a_value_that_cannot_be_read_is_not_taken_for_null(wharf, table):
    table.create("id int PRIMARY KEY, v varchar(40), flag tinyint(1)", f"1, '{PADDING}', 5")
    text = "id,v,flag\n" + "".join(f"{key},{PADDING},\n" for key in range(COUNT))
    assert counts(upsert(wharf, table, text)) == {"written": COUNT}
    assert table.query("SELECT flag FROM t WHERE id = 1") == [(None,)]


def test_a_refused_row_is_found_among_those_left_out(wharf, table):
    table.create("id int PRIMARY KEY, v varchar(40) CHECK (v <> 'bad')")
    rows = [(key, PADDING) for key in range(COUNT)]
    load(wharf, table, csv_of(rows))
    rows[10], rows[4000] = (10, "good"), (4000, "bad")
    report = upsert(wharf, table, csv_of(rows), "--on-invalid", "drop")
    assert counts(report) == {"written": 1, "rejected": 1, "unchanged": COUNT - 2}
    assert rejected_lines(report) == [4002]

"""--changes."""

import shutil

import pytest

from tests.databases.origins import make_origin
from tests.sinks.runs import load, refusal

CHANGES = ["--changes", "--key", "id"]
MIRROR = [*CHANGES, "--delete-missing"]
ROWS = dict.fromkeys(range(3000), "a")


def send(wharf, table, rows, *options, more=""):
    text = "id,v\n" + "".join(f"{key},{value}\n" for key, value in rows.items())
    return load(wharf, table, text + more, *options)


def compared_all(report):
    return any("compared all" in note for note in report.get("notes", []))


def records(wharf):
    return list(wharf.folder.glob(".local/share/wharf/changes/*"))


@pytest.mark.parametrize("memory", ["1MiB", "512MiB"])
def test_only_differences_are_sent(wharf, table, memory):
    rows = dict.fromkeys(range(20_000), "a")
    send(wharf, table, rows, *MIRROR, "--memory", memory)
    rows |= {5: "b", 19_999: "b", -1: "new"}
    del rows[7], rows[12_345]
    for dry in (["--dry-run"], []):
        report = send(wharf, table, rows, *MIRROR, "--memory", memory, *dry)
        assert (report["rows"]["written"], report["removed"], compared_all(report)) == (3, 2, False)
    assert dict(table.rows()) == rows
    report = send(wharf, table, rows, *MIRROR, "--memory", memory)
    assert (report["rows"]["unchanged"], compared_all(report), len(records(wharf))) == (
        len(rows),
        False,
        1,
    )


def test_most_unchanged_rows_never_reach_the_target(wharf, plain):
    send(wharf, plain, ROWS, *CHANGES)
    plain.execute("UPDATE t SET v = 'b' WHERE id = 1")
    # One row in thirty is checked, and which depends on the first run.
    report = send(wharf, plain, ROWS, *CHANGES)
    assert dict(plain.rows())[1] == ("a" if compared_all(report) else "b")


def test_a_key_that_went_and_came_back(wharf, plain):
    for rows in (ROWS, {}, ROWS | {3: "b"}):
        report = send(wharf, plain, rows, *CHANGES)
    assert (report["rows"]["written"], compared_all(report), len(plain.rows())) == (1, False, 3000)


@pytest.mark.parametrize("harm", ["lost", "cut", "changed", "older"])
def test_a_spoilt_record_means_a_full_comparison(wharf, plain, harm):
    send(wharf, plain, ROWS, *MIRROR)
    older = shutil.copytree(wharf.folder / ".local", wharf.folder / "older")
    send(wharf, plain, ROWS | {1: "b", -1: "new"}, *MIRROR)
    (record,) = records(wharf)
    whole = record.read_bytes()
    record.write_bytes(
        {"cut": whole[:-8], "changed": whole[:99] + b"?" + whole[100:]}.get(harm, b"")
    )
    if harm in ("lost", "older"):
        record.unlink()
    if harm == "older":
        shutil.copytree(older, wharf.folder / ".local", dirs_exist_ok=True)
    assert compared_all(send(wharf, plain, ROWS, *MIRROR))
    assert (dict(plain.rows()), len(records(wharf))) == (ROWS, 1)


@pytest.mark.parametrize(
    "harm", ["DROP TABLE t", "DELETE FROM t WHERE id = 9", "UPDATE t SET v = 'a'"]
)
def test_a_table_that_was_set_back_is_mended(wharf, table, harm):
    send(wharf, table, ROWS, *CHANGES)
    send(wharf, table, ROWS | {1234: "b"}, *CHANGES)
    send(wharf, table, ROWS | {1234: "b"}, *CHANGES)
    table.execute(harm)
    send(wharf, table, ROWS | {1234: "b"}, *CHANGES)
    assert dict(table.rows()) == ROWS | {1234: "b"}


def test_the_last_row_of_a_key_wins_whether_or_not_it_changed(wharf, table):
    send(wharf, table, ROWS, *CHANGES)
    for rows, more, expected in [
        (ROWS | {5: "b"}, "5,a\n", "a"),
        (ROWS, "5,c\n", "c"),
        (ROWS, "", "a"),
    ]:
        assert not compared_all(send(wharf, table, rows, *CHANGES, more=more))
        assert dict(table.rows())[5] == expected


def test_a_rejected_row_is_sent_again_and_keeps_its_key(wharf, table):
    table.create("id int PRIMARY KEY, v varchar(3) NOT NULL UNIQUE")
    rows = {key: str(key) for key in range(900)}
    options = [*MIRROR, "--on-invalid", "drop"]
    send(wharf, table, rows, *options)
    for _ in "ab":
        report = send(wharf, table, rows | {1: "", 2: "3"}, *options)
        assert (report["rows"]["rejected"], compared_all(report), dict(table.rows())) == (
            2,
            False,
            rows,
        )
    table.execute("UPDATE t SET v = 'x' WHERE id = 3")
    send(wharf, table, rows | {2: "3", 3: "x"}, *options)
    assert dict(table.rows())[2] == "3"


def test_limits_on_removing_hold(wharf, plain):
    send(wharf, plain, ROWS, *MIRROR)
    assert (
        "--max-removed"
        in refusal(wharf, plain, "id,v\n1,a\n", *MIRROR, "--max-removed", "50%")["message"]
    )
    assert (
        "key"
        in refusal(wharf, plain, "id,v\n1,a\nx,a\n", *MIRROR, "--on-invalid", "drop")["message"]
    )
    assert dict(plain.rows()) == ROWS


def test_keys_that_only_the_table_takes_for_equal(wharf, request):
    table = make_origin(request, "mysql")
    table.create("id varchar(9) PRIMARY KEY, v text")
    rows = {f"k{n}": "a" for n in range(3000)}
    for sent in (rows, rows | {"K5": "b"}, rows | {"k5": "c", "K5": "b"}, rows):
        send(wharf, table, sent, *MIRROR)
        assert table.query("SELECT v FROM s WHERE id = 'k5'") == [(sent.get("K5", "a"),)]


def test_keys_of_several_types_are_removed(wharf, table):
    header, kept = "a,b,c,v\n", "x,2025-03-01 10:00:00.5,1.25,a\n"
    options = ["--changes", "--key", "c,a,b", "--delete-missing"]
    load(wharf, table, header + kept + '"",2025-03-01 10:00:01,-0.5,b\n', *options)
    report = load(wharf, table, header + kept, *options)
    assert (report["removed"], compared_all(report), table.query("SELECT v FROM t")) == (
        1,
        False,
        [("a",)],
    )


def test_when_lets_a_change_wait(wharf, plain):
    send(wharf, plain, {1: "a", 2: "a"}, *CHANGES)
    send(wharf, plain, {1: "draft", 2: "b"}, *CHANGES, "--when", "#v != 'draft'")
    assert dict(plain.rows()) == {1: "a", 2: "b"}
    send(wharf, plain, {1: "draft", 2: "b"}, *CHANGES)
    assert dict(plain.rows()) == {1: "draft", 2: "b"}


def test_a_range_that_widens_again_finds_what_was_deleted(wharf, plain):
    options = [*MIRROR, "--name", "n", "--time-column", "day", "--since"]
    both = "id,day\n1,2025-01-05\n2,2025-02-05\n"
    load(wharf, plain, both, *options, "2025-01-01")
    load(wharf, plain, both, *options, "2025-02-01")
    load(wharf, plain, "id,day\n2,2025-02-05\n", *options, "2025-01-01")
    assert plain.query("SELECT id FROM t") == [(2,)]

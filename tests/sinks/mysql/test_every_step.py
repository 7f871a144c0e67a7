"""A fault after each statement of a run."""

import itertools

import pytest

from harness.proxy import Cut, cutting_proxy
from tests.sinks.runs import load, started, wait_until

OLD = [(1, "old"), (2, "old")]
NEW = [(3, "new")]
# The end of a short packet's length, its number, and the command for a query.
QUERY = b"\0\0\x03"
SESSIONS = (
    "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
)


def run_until(wharf, table, mode, step, kills):
    """Returns the exit status, or None if the run has fewer statements."""
    cut = Cut(QUERY, delivered=True, passes=step)
    with cutting_proxy(table.server.port, cut) as port:
        url = f"mysql://root@127.0.0.1:{port}/{table.database}?ssl-mode=DISABLED"
        with started(wharf, "new.csv", url, "--table", "t", "--mode", mode) as process:
            if kills:
                cut.action = process.kill
            status = process.wait(60)
    wait_until(lambda: not table.query(SESSIONS))
    return status if cut.happened else None


@pytest.mark.parametrize("kills", [True, False], ids=["kill", "cut"])
@pytest.mark.parametrize("mode", ["append", "overwrite", "recreate", "upsert"])
def test_the_table_is_wholly_old_or_wholly_new(wharf, table, mode, kills):
    new = OLD + NEW if mode in ("append", "upsert") else NEW
    wharf.write("new.csv", "id,v\n3,new\n")
    for step in itertools.count():
        table.execute("DROP TABLE IF EXISTS t")
        table.create("id int PRIMARY KEY, v text", "1, 'old'", "2, 'old'")
        status = run_until(wharf, table, mode, step, kills)
        assert table.rows() in {0: [new], None: [new], 1: [OLD], -9: [OLD, new]}[status], step
        if kills and table.debris():
            load(wharf, table, "id,v\n")
        assert table.debris() == [], step
        if status is None:
            break
    assert step > 10

"""Random changes at the source, with kills and runs at once: the target always ends equal to it."""

import itertools
import random
import time
from contextlib import ExitStack

import psycopg
import pytest

from harness.proxy import Cut, cutting_proxy
from tests.databases.origins import make_origin, pull
from tests.sinks.conformance.conftest import ADAPTERS
from tests.sinks.runs import started, wait_until

METHODS = {
    "append": ["--track", "at"],
    "upsert": ["--track", "at", "--mode", "upsert"],
    "changes": ["--changes", "--delete-missing"],
}
PAIRS = [("postgres", "mysql"), ("mysql", "sqlite"), ("sqlite", "postgres")]
CASES = [(*pair, method) for pair in PAIRS for method in METHODS] + [
    ("postgres", "parquet_folder", "append")
]


class Model:
    """The source's rows, by id. Its clock often stands still, and sometimes runs late."""

    def __init__(self, origin, method, chance):
        self.origin, self.chance = origin, chance
        self.actions = {"append": "i", "upsert": "iu", "changes": "iud"}[method]
        self.rows, self.clock, self.ids = {}, 0, itertools.count()
        origin.create("id int PRIMARY KEY, at int, v int")

    def change(self, count):
        statements = []
        for _ in range(count):
            action = self.chance.choice(self.actions) if self.rows else "i"
            key = next(self.ids) if action == "i" else self.chance.choice(list(self.rows))
            self.clock += self.chance.choice([0, 0, 1])
            row = (key, self.clock - self.chance.choice([0, 0, 0, 5]), self.chance.randrange(3))
            statements.append(f"DELETE FROM s WHERE id = {key}")
            self.rows.pop(key, None)
            if action != "d":
                self.rows[key] = row
                statements.append(f"INSERT INTO s VALUES {row}")
        self.origin.execute("; ".join(["BEGIN", *statements, "COMMIT"]))


@pytest.mark.parametrize(("source", "kind", "method"), CASES)
def test_the_target_equals_the_model(wharf, request, source, kind, method):
    chance = random.Random(f"{source} {kind} {method}")
    origin, target = make_origin(request, source), ADAPTERS[kind].make(request)
    model = Model(origin, method, chance)
    arguments = [origin.location, *target.arguments, "--source-table", "s", *METHODS[method]]
    model.change(900)
    seconds = 0.05
    for _ in range(12):
        with ExitStack() as stack:
            runs = []
            for _ in range(chance.randrange(1, 4)):
                model.change(chance.randrange(20))
                runs.append(stack.enter_context(started(wharf, *arguments)))
                time.sleep(chance.uniform(0, seconds))
                if chance.random() < 0.5:
                    runs[-1].kill()
            for run in runs:
                assert run.wait(60) in (0, -9), run.stderr.read()
        if runs[-1].returncode != 0:
            seconds = 1.2 * wharf.export(*arguments)["seconds"]
        assert target.rows("integer", "integer", "integer") == sorted(model.rows.values())


@pytest.mark.parametrize("kind", ["postgres", "mysql"])
def test_case_4_a_kill_after_any_statement_leaves_rows_and_position_together(wharf, request, kind):
    table = ADAPTERS[kind].make(request)
    port = int(table.url.rpartition(":")[2].partition("/")[0])
    options = ["--table", "t", "--track", "id"]
    wharf.write("in.csv", "id,v\n1,a\n2,b\n")
    for step in itertools.count():
        table.execute("DROP TABLE IF EXISTS t, _wharf_state")
        cut = Cut(b"Q\0\0" if kind == "postgres" else b"\0\0\x03", delivered=True, passes=step)
        with cutting_proxy(port, cut) as proxy:
            url = table.url.replace(str(port), str(proxy)) + (
                "?ssl-mode=DISABLED" if kind == "mysql" else ""
            )
            with started(wharf, "in.csv", url, *options) as process:
                cut.action = process.kill
                process.wait(60)
        wharf.export("in.csv", table.url, *options)
        assert table.rows() == [(1, "a"), (2, "b")], step
        if not cut.happened:
            break
    assert step > 8


def test_a_transaction_that_commits_late_is_recovered(wharf, request, plain):
    origin = make_origin(request, "postgres")
    origin.create("id serial PRIMARY KEY")
    with psycopg.connect(origin.url) as slow:
        slow.execute("INSERT INTO s DEFAULT VALUES")
        origin.execute("INSERT INTO s DEFAULT VALUES")
        pull(wharf, origin, *plain.arguments, "--track", "id")
    assert (
        "behind the position" in pull(wharf, origin, *plain.arguments, "--track", "id")["notes"][0]
    )
    assert plain.rows("integer") == [(1,), (2,)]


def test_a_run_with_an_older_snapshot_does_not_undo_a_newer_one(wharf, request):
    origin = make_origin(request, "postgres")
    origin.create("id int PRIMARY KEY, v text", "1, 'old'")
    origin.execute("CREATE TABLE t (LIKE s INCLUDING ALL)")
    arguments = [origin.url, origin.url, "--source-table", "s", "--table", "t", "--changes"]
    with psycopg.connect(origin.url) as holder:
        holder.execute("LOCK t")
        with started(
            wharf, *arguments, "--lock-timeout", "100ms", "--retry", "1", "--retry-delay", "2s"
        ) as stale:
            wait_until(lambda: origin.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
            wait_until(lambda: not origin.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
            holder.rollback()
            origin.execute("UPDATE s SET v = 'new'")
            wharf.export(*arguments)
            assert stale.wait(60) == 0
    assert origin.query("TABLE t") == [(1, "new")]

import pytest

from tests.cluster.runs import ON_CLUSTER, one_at_a_time, task_count
from tests.services.conftest import maprdb, send  # noqa: F401
from tests.sinks.runs import numbered, rejected_lines


@one_at_a_time
@pytest.mark.usefixtures("cluster")
def test_the_last_event_of_a_key_wins_across_tasks(wharf, send, maprdb):  # noqa: F811
    rows, text = numbered(12_000, 20)
    text = (
        text.replace("\n", ",false\n").replace("v,false", "v,gone")
        + "1,,true\n2,last,false\n,x,false\n"
    )
    options = ["--mode", "upsert", "--key", "id", "--delete-flag", "gone", "--on-invalid", "drop"]
    pieces = [*ON_CLUSTER, "--memory", "1MiB", "--task-size", "100KiB", "--staging", "staging"]
    report = send(text, maprdb.url(), *options, *pieces)
    assert (task_count(report) > 1, rejected_lines(report)) == (True, [12_004])
    assert maprdb.values() == {str(number): value for number, value in rows if number != 1} | {
        "2": "last"
    }
    assert list((wharf.folder / "staging").iterdir()) == []

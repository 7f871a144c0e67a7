"""Inputs for exports, and ways to catch one in the act."""

import os
import select
import time
from contextlib import contextmanager, suppress

import pyarrow as pa
import pyarrow.parquet as pq

from tests.program import rejects_of

INVALID = object()


def load(wharf, target, text, *options, **keywords):
    """Exports CSV text. Returns the report."""
    wharf.write("in.csv", text)
    return wharf.export("in.csv", *target.arguments, *options, **keywords)


def refusal(wharf, target, text, *options, **keywords):
    """Returns the error of an export of CSV text that must fail."""
    return load(wharf, target, text, *options, status=1, **keywords)["error"]


def place(entry):
    """Of an error or a reject."""
    return tuple(entry.get(key) for key in ("source", "line", "column", "value"))


def rejected_lines(report):
    return sorted(entry["line"] for entry in rejects_of(report)) if "rejects_file" in report else []


def write_parquet(wharf, **columns):
    path = wharf.folder / "in.parquet"
    pq.write_table(pa.table(columns), path)
    return path


def numbered(count, width=8):
    """Rows of an id and a text, and the same as CSV."""
    rows = [(number, f"v{number}".ljust(width, "x")) for number in range(count)]
    return rows, "id,v\n" + "".join(f"{number},{text}\n" for number, text in rows)


def check_values(wharf, target, field_type, cases, *options):
    """Loads (text, expected) pairs into the column v. Each arrives as expected, or is INVALID."""
    fields = ['"' + text.replace('"', '""') + '"' for text, _ in cases]
    text = "id,v\n" + "".join(f"{number},{field}\n" for number, field in enumerate(fields))
    report = load(wharf, target, text + f"{len(cases)},\n", "--on-invalid", "drop", *options)
    stored = dict(target.rows("integer", field_type))
    assert stored.pop(len(cases)) is None
    assert [(text, stored.get(number, INVALID)) for number, (text, _) in enumerate(cases)] == cases
    assert report["rows"]["rejected"] == len(cases) - len(stored)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def started(wharf, *arguments, **options):
    with wharf.start("export", *arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class StalledRun:
    """An export that has staged most of its rows, and cannot end until it is resumed."""

    def __init__(self, process, pipe):
        self.process = process
        self._pipe = pipe

    def resume(self):
        """Returns its exit status."""
        wait_until(self._drain)
        return self.process.returncode

    def _drain(self):
        """A run that starts over opens the pipe again, so its end is not the run's."""
        with suppress(BlockingIOError):
            os.read(self._pipe, 1 << 16)
        return self.process.poll() is not None


@contextmanager
def stalled(wharf, text, *arguments, **options):
    """Ends CSV text with invalid rows, whose rejects go to a pipe too small for them."""
    source = wharf.write("stalled.csv", text + f"too,many,{'x' * 1000}\n" * 100)
    rejects = wharf.folder / "rejects.pipe"
    os.mkfifo(rejects)
    pipe = os.open(rejects, os.O_RDONLY | os.O_NONBLOCK)
    policy = ["--on-invalid", "drop", "--rejects", rejects]
    try:
        with started(wharf, source, *arguments, *policy, **options) as process:
            wait_until(lambda: select.select([pipe], [], [], 0)[0] or process.poll() is not None)
            assert process.poll() is None, process.stderr.read()
            yield StalledRun(process, pipe)
    finally:
        os.close(pipe)
        rejects.unlink()

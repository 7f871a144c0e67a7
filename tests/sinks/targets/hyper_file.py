from contextlib import ExitStack
from functools import cache

from harness.hyper import HYPERD, attached, quoted, running_hyper
from tests.sinks.target import FileTarget


@cache
def shared_engine(config):
    stack = ExitStack()
    config.add_cleanup(stack.close)
    return stack.enter_context(running_hyper())


def read_extract(engine, path, table="Extract", schema="Extract"):
    """Returns the names of its columns, and its rows."""
    with attached(engine, x=path):
        cursor = engine.execute(f"SELECT * FROM x.{quoted(schema)}.{quoted(table)}")
        return [column.name for column in cursor.description], cursor.fetchall()


class HyperFile(FileTarget):
    def __init__(self, request):
        super().__init__(request, "t.hyper")
        self.engine = shared_engine(request.config)
        request.getfixturevalue("wharf").env["WHARF_HYPERD"] = str(HYPERD)

    def read(self):
        return read_extract(self.engine, self.path)


def make(request):
    return HyperFile(request)

"""What the conformance suite needs to know of a sink. Adapters never read through Wharf."""

from abc import ABC, abstractmethod
from datetime import date, datetime, time
from decimal import Decimal
from uuid import UUID

_PARSERS = {
    "integer": int,
    "big_integer": int,
    "float": float,
    "decimal": Decimal,
    "big_decimal": Decimal,
    "boolean": {"true": True, "false": False}.__getitem__,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "timestamptz": datetime.fromisoformat,
    "uuid": UUID,
    "binary": lambda text: bytes.fromhex(text.removeprefix("\\x")),
    "string": str,
}


def decoded(value, field_type):
    """Parses a value that its target keeps as text."""
    return _PARSERS[field_type.partition("(")[0]](value) if isinstance(value, str) else value


class Target(ABC):
    holds_nan = True
    holds_infinity = True
    holds_nul_character = True

    @property
    @abstractmethod
    def arguments(self):
        """The location, and any options that name the target within it."""

    @abstractmethod
    def exists(self): ...

    @abstractmethod
    def read(self):
        """Returns the column names and the rows, as the target's own client gives them."""

    @abstractmethod
    def debris(self):
        """The names of whatever else a run left behind."""

    def decode(self, value, field_type):
        """The Python value that a stored one stands for."""
        return decoded(value, field_type)

    def columns(self):
        return self.read()[0]

    def rows(self, *field_types):
        """In the order of the first column. The types default to an integer and strings."""
        names, rows = self.read()
        field_types = field_types or ["integer", *["string"] * (len(names) - 1)]
        typed = [
            tuple(self.decode(*pair) for pair in zip(row, field_types, strict=True)) for row in rows
        ]
        return sorted(typed, key=lambda row: row[0])


class FileTarget(Target):
    """A single file, alone in its folder."""

    def __init__(self, request, name):
        self.path = request.getfixturevalue("tmp_path") / "target" / name
        self.path.parent.mkdir()

    @property
    def arguments(self):
        return [self.path]

    def exists(self):
        return self.path.exists()

    def debris(self):
        return [path.name for path in self.path.parent.iterdir() if path != self.path]


class TableTarget(Target):
    """A table, alone in its database."""

    table = "t"
    defers_constraints = True

    @abstractmethod
    def execute(self, sql):
        """Runs and commits statements."""

    @abstractmethod
    def query(self, sql):
        """Returns a list of tuples."""

    def quoted(self, name):
        return '"' + name.replace('"', '""') + '"'

    def create(self, definition, *rows):
        """Makes the table from standard SQL, with rows such as "9, 'old'"."""
        table = self.quoted(self.table)
        self.execute(f"CREATE TABLE {table} ({definition})")
        for row in rows:
            self.execute(f"INSERT INTO {table} VALUES ({row})")

import base64
from datetime import timezone

from tests.hive.database import ON_ONE_SERVER, Database, shared_server
from tests.sinks.target import Target, decoded

MARKS = [ON_ONE_SERVER]
_TOO_MANY_EXPORTS = "each example makes a table; tests/hive sends random values in one export"
UNFIT = {
    "test_odd_names_work_in_every_mode": "Hive allows no such name for a table",
    "test_typed_values": _TOO_MANY_EXPORTS,
    "test_decimals_of_any_precision_and_scale": _TOO_MANY_EXPORTS,
    "test_decimal_text_of_any_length": _TOO_MANY_EXPORTS,
}


class HiveTable(Target):
    def __init__(self, request):
        self.database = Database(request.getfixturevalue("wharf"), *shared_server(request.config))

    @property
    def arguments(self):
        return [self.database.url, "--table", "t"]

    def exists(self):
        return "t" in self.database.tables()

    def columns(self):
        return list(self.database.types())

    def read(self):
        records = self.database.records()
        return list(records[0]) if records else self.columns(), [[*r.values()] for r in records]

    def decode(self, value, field_type):
        if value is None:
            return None
        if field_type == "binary":
            return base64.b64decode(value)
        if field_type == "timestamptz":
            return decoded(value, field_type).replace(tzinfo=timezone.utc)
        return float(value) if field_type == "float" else decoded(value, field_type)

    def debris(self):
        return self.database.debris()


def make(request):
    return HiveTable(request)

"""A stand-in for the push datasets of Power BI, with their published limits."""

import json
import re
import sys
import time
import uuid
from datetime import datetime
from urllib.parse import parse_qsl

from tests.services.stand_in import PASSWORD, Refusal, StandIn

WORKSPACE = "f089354e-8366-4e18-aea3-4cb4a3a50b48"
DATASETS = f"/v1.0/myorg/groups/{WORKSPACE}/datasets"
GROUPS = [{"id": str(uuid.UUID(int=n)), "name": f"other {n}"} for n in range(3)] + [
    {"id": WORKSPACE, "name": "My Team"}
]
PAGE = 2


def is_time(value):
    return (
        type(value) is str
        and "T" in value
        and datetime.fromisoformat(value).microsecond % 10_000 == 0
    )


FITS = {
    "Int64": lambda value: type(value) is int and abs(value) < 2**63 - 1,
    "Double": lambda value: type(value) in (int, float) and abs(value) < sys.float_info.max,
    "Decimal": lambda value: type(value) in (int, float) and abs(value) < 9e14,
    "Boolean": lambda value: type(value) is bool,
    "DateTime": is_time,
    "String": lambda value: type(value) is str and len(value.encode("utf-16-le")) <= 8000,
}


def require(holds, words):
    if not holds:
        raise Refusal(400, "InvalidRequest", words)


def columns_of(table):
    require(re.fullmatch(r"[\w #@^~-]{1,100}", table["name"]), "bad table name")
    columns = {column["name"]: column["dataType"] for column in table["columns"]}
    require(
        0 < len(columns) == len(table["columns"]) <= 75 and set(columns.values()) <= set(FITS),
        "bad columns",
    )
    return columns


class PowerBi(StandIn):
    #: The API's description does not say that a PUT of a new name adds a table.
    adds_tables = False

    def __init__(self):
        super().__init__()
        self.datasets = {}

    def url(self, dataset="shop", settings=""):
        here = f"http://127.0.0.1:{self.port}"
        return f"powerbi://app@My Team/{dataset}?tenant=acme&api={here}&login={here}{settings}"

    def table(self, name="t", dataset="shop"):
        (found,) = [entry for entry in self.datasets.values() if entry["name"] == dataset]
        return found["tables"][name]

    def ids(self):
        return [row["id"] for row in self.table()["rows"]]

    def explain(self, refusal):
        return json.dumps({"error": {"code": refusal.code, "message": refusal.words}}).encode()

    def routes(self):
        yield r"POST /acme/oauth2/v2\.0/token", self.sign_in
        for pattern, handle in [
            ("GET /v1.0/myorg/groups", self.groups),
            (f"GET {DATASETS}", self.listing),
            (f"POST {DATASETS}", self.create),
            (f"GET {DATASETS}/([^/]+)/tables", self.tables),
            (f"PUT {DATASETS}/([^/]+)/tables/([^/]+)", self.put_table),
            (f"(POST|DELETE) {DATASETS}/([^/]+)/tables/([^/]+)/rows", self.change_rows),
        ]:
            yield (
                pattern,
                lambda request, *names, handle=handle: handle(self.signed(request), *names),
            )

    def signed(self, request):
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            raise Refusal(403, "TokenExpired")
        return request

    def sign_in(self, request):
        form = dict(parse_qsl(request.body.decode()))
        scope = "https://analysis.windows.net/powerbi/api/.default"
        if form != {
            "grant_type": "client_credentials",
            "client_id": "app",
            "client_secret": PASSWORD,
            "scope": scope,
        }:
            return 401, {"error": "invalid_client", "error_description": form["client_secret"]}
        return 200, {"access_token": self.new_token(), "expires_in": 3599}

    def groups(self, request):
        return 200, {"value": GROUPS[int(request.query["$skip"]) :][:PAGE]}

    def listing(self, _):
        return 200, {
            "value": [
                {"id": key, "name": entry["name"], "addRowsAPIEnabled": True}
                for key, entry in self.datasets.items()
            ]
        }

    def create(self, request):
        given, policy = request.json(), request.query["defaultRetentionPolicy"]
        require(
            given["defaultMode"] == "Push"
            and policy in ("None", "basicFIFO")
            and len(given["tables"]) <= 75,
            "bad dataset",
        )
        tables = {
            table["name"]: {"columns": columns_of(table), "rows": []} for table in given["tables"]
        }
        self.datasets[key := str(uuid.uuid4())] = {
            "name": given["name"],
            "fifo": policy != "None",
            "tables": tables,
            "sent": [],
        }
        return 201, {"id": key, "name": given["name"]}

    def tables(self, _, dataset):
        return 200, {"value": [{"name": name} for name in self.datasets[dataset]["tables"]]}

    def put_table(self, request, dataset, name):
        tables = self.datasets[dataset]["tables"]
        if name not in tables and not self.adds_tables:
            raise Refusal(404, "ItemNotFound")
        columns = columns_of(request.json())
        table = tables.setdefault(name, {"columns": {}, "rows": []})
        kept = {column for column, kind in table["columns"].items() if columns.get(column) == kind}
        table.update(
            columns=columns,
            rows=[{column: row[column] for column in kept & set(row)} for row in table["rows"]],
        )
        return 200, {"name": name}

    def change_rows(self, request, method, dataset_id, name):
        dataset = self.datasets[dataset_id]
        table = dataset["tables"][name]
        if method == "DELETE":
            table["rows"] = []
            return 200, b""
        rows = request.json()["rows"]
        require(0 < len(rows) <= 10_000, "too many rows")
        for row in rows:
            for column, value in row.items():
                require(column in table["columns"], f"no column {column}")
                require(value is None or FITS[table["columns"][column]](value), f"bad {column}")
        self.limit_rate(dataset["sent"], len(rows), len(table["rows"]))
        require(dataset["fifo"] or len(table["rows"]) + len(rows) <= 5_000_000, "the table is full")
        table["rows"] += rows
        if dataset["fifo"]:
            del table["rows"][:-200_000]
        return 200, b""

    def limit_rate(self, sent, rows, table_rows):
        now = time.time()
        period = 3600 if table_rows >= 250_000 else 60
        if (
            sum(at > now - period for at, _ in sent) >= 120
            or rows + sum(count for at, count in sent if at > now - 3600) > 1_000_000
        ):
            raise Refusal(429, "TooManyRequests", headers={"Retry-After": period})
        sent.append((now, rows))

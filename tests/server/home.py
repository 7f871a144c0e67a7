"""A WHARF_HOME with a clock of its own, and the ways in which a user works with it."""

import json
import re
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import httpx
import jsonschema
import yaml

from harness.server import running_server
from tests.sinks.runs import wait_until

DESCRIPTION = Path(__file__).parents[2] / "src" / "server" / "openapi.yaml"


@cache
def openapi():
    return yaml.safe_load(DESCRIPTION.read_text())


def check_against_description(response):
    """Every reply in every test must be as the OpenAPI file says."""
    request = response.request
    for template, methods in openapi()["paths"].items():
        operation = methods.get(request.method.lower())
        if operation and re.fullmatch(re.sub("{.*?}", "[^/]+", template), request.url.path):
            break
    else:
        return
    replies = operation["responses"]
    assert response.is_error or str(response.status_code) in replies
    reply = replies.get(str(response.status_code), openapi()["components"]["responses"]["Error"])
    if "content" not in reply:
        return
    schema = reply["content"][response.headers["content-type"].split(";")[0]].get("schema")
    if schema:
        response.read()
        whole = schema | {"components": openapi()["components"]}
        jsonschema.Draft202012Validator(whole).validate(response.json())


class Client(httpx.Client):
    def __init__(self, url, token=None, **options):
        super().__init__(
            base_url=f"{url}/api/v1/",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            event_hooks={"response": [check_against_description]},
            timeout=60,
            trust_env=False,
            **({"verify": False} | options),
        )

    def call(self, method, path, body=None, status=None, **parameters):
        """Returns the reply's JSON, having checked that it has `status`, or has succeeded."""
        response = self.request(method, path, json=body, params=parameters)
        assert response.status_code == status if status else response.is_success, response.text
        return response.json() if response.content else None

    def id_of(self, path):
        return self.call("GET", "objects", under=path)["items"][0]["id"]

    def create(self, kind, path, status=None, **definition):
        return self.call(
            "POST", "objects", {"kind": kind, "path": path, "definition": definition}, status
        )

    def run(self, path, wait=60, **arguments):
        return self.call("POST", f"objects/{self.id_of(path)}/runs", arguments, wait=wait)

    def runs(self, path):
        """Earliest first."""
        return self.call("GET", "runs", object=self.id_of(path))["items"][::-1]

    def settle(self):
        """Waits until no run is queued or running."""
        wait_until(
            lambda: all(run["ended_at"] for run in self.call("GET", "runs", limit=1000)["items"])
        )


class Home:
    def __init__(self, wharf):
        self.wharf = wharf
        self.folder = wharf.folder / "home"
        #: The folder that the server allows.
        self.files = wharf.folder / "files"
        self.files.mkdir()
        wharf.env |= {"WHARF_HOME": str(self.folder), "WHARF_CLOCK": str(wharf.folder / "clock")}
        self.set_time(datetime(2025, 3, 1, 12, tzinfo=UTC))

    def set_time(self, time):
        self.time = time
        self.wharf.write("clock.new", str(int(time.timestamp()))).rename(
            self.wharf.folder / "clock"
        )

    def advance(self, **duration):
        self.set_time(self.time + timedelta(**duration))

    def write(self, name, content):
        return self.wharf.write(f"files/{name}", content)

    def set(self, settings):
        self.wharf.write("home/wharf.toml", settings)

    def command(self, *arguments, status=0, **options):
        """Returns what it printed: on standard output, or if it failed on standard error."""
        result = self.wharf.run(*arguments, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stderr if status else result.stdout

    def json(self, *arguments, status=0):
        result = self.wharf.run(*arguments, "--json")
        assert result.returncode == status, result.stdout + result.stderr
        return json.loads(result.stdout)

    def apply(self, status=0, **sections):
        """Relative paths start in `files`."""
        text = yaml.safe_dump(sections, sort_keys=False)
        return self.command("apply", self.write("_all.yaml", text), status=status)

    def run(self, path, *options, status=0):
        """Returns the status of each run that follows from it, by path."""
        return {
            run["path"]: run["status"]
            for run in self.json("run", path, *options, status=status)["runs"]
        }

    def failure(self, path, *options):
        error = self.json("run", path, *options, status=1)["error"]
        return f"{error['message']}; {error.get('hint')}"

    def rows(self, sheet):
        found = self.wharf.inspect(f"sheet:{sheet}", "--rows", 100_000)
        return [tuple(row.values()) for row in found["first_rows"]]

    def sql(self, database, statements):
        """Returns the rows of the last."""
        with closing(
            sqlite3.connect(self.files / database, timeout=30, autocommit=True)
        ) as connection:
            return [connection.execute(one).fetchall() for one in statements.split(";")][-1]

    def stored_files(self):
        return sorted(self.folder.rglob("*.parquet"))

    def token(self, name, *groups):
        self.command("user", "add", name, *(f"--group={group}" for group in groups))
        return self.command("token", name).strip()

    def started(self, *options, errors=None):
        return running_server(
            self.wharf.program, self.wharf.env, ["--allow-path", self.files, *options], errors
        )

    @contextmanager
    def serving(self, errors=None):
        """Gives an admin's client, which has the `server`."""
        if not hasattr(self, "admin_token"):
            self.admin_token = self.token("admin", "system-admin")
        with self.started(errors=errors) as server, Client(server.url, self.admin_token) as client:
            client.server = server
            yield client

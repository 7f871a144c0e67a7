"""A stand-in for Tableau's REST API, which keeps its data sources in the real Hyper engine."""

import email
import io
import itertools
import shutil
import uuid
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import psycopg

from harness.hyper import attached, quoted
from tests.services.stand_in import PASSWORD, Refusal, StandIn
from tests.sinks.targets.hyper_file import read_extract

SITE = r"/api/3\.\d+/sites/site-1"
LARGEST_REQUEST = 64 << 20
PAGE = 2
#: Ids, names and parents.
PROJECTS = [
    ("p1", "Sales", ""),
    ("p2", "Ops", ""),
    ("p3", "EU, West", "p2"),
    ("p4", "Old, Closed", ""),
    ("p5", "EU, West", "p1"),
]
USERS = [("u1", "etl"), ("u2", "analyst")]
OPERATORS = {"eq": "=", "gte": ">=", "lt": "<"}


@dataclass
class Source:
    id: str
    path: Path
    type: str
    owner: str = "u1"


def reply(content, status=200):
    return status, f'<tsResponse xmlns="http://tableau.com/api">{content}</tsResponse>'.encode()


def parts_of(request):
    kind = request.headers["Content-Type"]
    if not kind.startswith("multipart/mixed") or len(request.body) > LARGEST_REQUEST + 1000:
        raise Refusal(400, "400000", "not multipart, or too large")
    message = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + request.body)
    return {
        p.get_param("name", header="content-disposition"): p.get_payload(decode=True)
        for p in message.get_payload()
    }


class Tableau(StandIn):
    version = "3.22"

    def __init__(self, engine, folder):
        super().__init__()
        self.engine, self.folder = engine, folder
        #: By project id and name.
        self.sources = {}
        self.uploads, self.jobs, self.request_ids = {}, {}, {}
        #: A job is carried out once it has been asked about so often.
        self.polls = 2
        self._numbers = itertools.count()

    def url(self, path="Sales/t", settings=""):
        return f"tableau+http://etl@127.0.0.1:{self.port}/{path}?site=shop{settings}"

    def read(self, name="t", project="p1"):
        return read_extract(self.engine, self.sources[project, name].path)

    def explain(self, refusal):
        return reply(
            f'<error code="{refusal.code}"><summary>Refused</summary>'
            f"<detail>{refusal.words}</detail></error>"
        )[1]

    def routes(self):
        yield (
            r"GET /api/2\.4/serverInfo",
            lambda _: reply(
                f"<serverInfo><restApiVersion>{self.version}</restApiVersion></serverInfo>"
            ),
        )
        yield f"POST /api/{self.version}/auth/signin", self.sign_in
        for pattern, handle in [
            (f"POST /api/{self.version}/auth/signout", self.sign_out),
            (f"GET {SITE}/(projects|users|datasources)", self.listing),
            (f"POST {SITE}/fileUploads", self.start_upload),
            (f"PUT {SITE}/fileUploads/([^/]+)", self.append_chunk),
            (f"POST {SITE}/datasources", self.publish),
            (f"PUT {SITE}/datasources/([^/]+)", self.set_owner),
            (f"PATCH {SITE}/datasources/([^/]+)/data", self.update),
            (f"(GET|PUT) {SITE}/jobs/([^/]+)", self.job),
        ]:
            yield (
                pattern,
                lambda request, *names, handle=handle: handle(self.signed(request), *names),
            )

    def signed(self, request):
        if request.headers["X-Tableau-Auth"] not in self.tokens:
            raise Refusal(401, "401002")
        return request

    def sign_in(self, request):
        given = ElementTree.fromstring(request.body).find("credentials")
        logins = [
            {"name": "etl", "password": PASSWORD},
            {"personalAccessTokenName": "etl", "personalAccessTokenSecret": "pat=="},
        ]
        if given.attrib not in logins or given.find("site").get("contentUrl") != "shop":
            raise Refusal(
                401, "401001", given.get("password", "").replace("&", "").replace("<", "")
            )
        return reply(
            f'<credentials token="{self.new_token()}">'
            '<site id="site-1"/><user id="u1"/></credentials>'
        )

    def sign_out(self, request):
        self.tokens.remove(request.headers["X-Tableau-Auth"])
        return 204, b""

    def listing(self, request, kind):
        items = {
            "projects": [
                (i, name, f' parentProjectId="{parent}"' * bool(parent), "")
                for i, name, parent in PROJECTS
            ],
            "users": [(i, name, "", "") for i, name in USERS],
            "datasources": [
                (s.id, name, "", f'<project id="{project}"/>')
                for (project, name), s in self.sources.items()
            ],
        }[kind]
        if "filter" in request.query:
            *test, name = request.query["filter"].split(":")
            if test != ["name", "eq"] or "," in name:
                raise Refusal(400, "400065", "bad filter")
            items = [item for item in items if item[1] == name]
        start = (int(request.query["pageNumber"]) - 1) * PAGE
        if start >= max(len(items), 1) or int(request.query["pageSize"]) > 1000:
            raise Refusal(400, "400006", "bad page")
        page = "".join(
            f'<{kind[:-1]} id="{i}" name={quoteattr(name)}{more}>{inner}</{kind[:-1]}>'
            for i, name, more, inner in items[start : start + PAGE]
        )
        return reply(f'<pagination totalAvailable="{len(items)}"/><{kind}>{page}</{kind}>')

    def start_upload(self, _):
        self.uploads[session := f"7:{uuid.uuid4().hex}-1:0"] = []
        return reply(f'<fileUpload uploadSessionId="{session}"/>', 201)

    def append_chunk(self, request, session):
        parts = parts_of(request)
        if list(parts) != ["request_payload", "tableau_file"] or session not in self.uploads:
            raise Refusal(400, "400000", "bad chunk")
        self.uploads[session].append(parts["tableau_file"])
        return reply(f'<fileUpload uploadSessionId="{session}"/>')

    def take_upload(self, request):
        if request.query.get("uploadSessionId") not in self.uploads:
            raise Refusal(404, "404003", "no such upload")
        return b"".join(self.uploads.pop(request.query["uploadSessionId"]))

    def store(self, content, kind="hyper"):
        if kind == "tdsx":
            archive = zipfile.ZipFile(io.BytesIO(content))
            (description,) = [name for name in archive.namelist() if name.endswith(".tds")]
            connection = ElementTree.fromstring(archive.read(description)).find(
                ".//connection[@class='hyper']"
            )
            content = archive.read(connection.get("dbname"))
        path = self.folder / f"{next(self._numbers)}.hyper"
        path.write_bytes(content)
        return path

    def publish(self, request):
        parts, kind = parts_of(request), request.query["datasourceType"]
        described = ElementTree.fromstring(parts["request_payload"]).find("datasource")
        key = described.find("project").get("id"), described.get("name")
        overwrites, appends = (
            request.query.get(flag) == "true" for flag in ("overwrite", "append")
        )
        if key in self.sources and not overwrites and not appends:
            raise Refusal(403, "403007", "it exists")
        if (
            appends and (overwrites or key not in self.sources or kind != "hyper")
        ) or request.query.get("asJob") != "true":
            raise Refusal(400, "400011", "bad publish")
        path = self.store(parts.get("tableau_datasource") or self.take_upload(request), kind)

        def carry_out():
            if appends:
                self.apply(
                    self.sources[key],
                    path,
                    ['INSERT INTO t."Extract"."Extract" SELECT * FROM s."Extract"."Extract"'],
                )
            else:
                self.sources[key] = Source(
                    self.sources[key].id if key in self.sources else str(uuid.uuid4()), path, kind
                )

        return self.new_job(carry_out)

    def source(self, source_id):
        return next(source for source in self.sources.values() if source.id == source_id)

    def set_owner(self, request, source_id):
        self.source(source_id).owner = (
            ElementTree.fromstring(request.body).find("datasource/owner").get("id")
        )
        return reply("<datasource/>")

    def update(self, request, source_id):
        request_id = request.headers["RequestID"]
        if not request_id:
            raise Refusal(400, "400000", "no RequestID")
        if request_id not in self.request_ids:
            path, actions = self.store(self.take_upload(request)), request.json()["actions"]
            statements = [
                statement for action in actions for statement in self.statements(path, action)
            ]
            self.request_ids[request_id] = self.new_job(
                lambda: self.apply(self.source(source_id), path, statements)
            )
        return self.request_ids[request_id]

    def statements(self, path, action):
        def condition(test):
            if test["op"] == "and":
                return " AND ".join(map(condition, test["args"]))
            if "const" in test:
                kind = {"datetime": "timestamptz", "string": "text", "integer": "bigint"}[
                    test["const"]["type"]
                ]
                other = f"CAST('{test['const']['v']}' AS {kind})"
            else:
                other = f"b.{quoted(test['source-col'])}"
            return f"a.{quoted(test['target-col'])} {OPERATORS[test['op']]} {other}"

        target, source = (
            f"{end[0]}.{quoted(action.get(f'{end}-schema'))}.{quoted(action.get(f'{end}-table'))}"
            for end in ("target", "source")
        )
        verb = action["action"]
        if verb == "insert":
            return [f"INSERT INTO {target} SELECT * FROM {source}"]
        matches = condition(action["condition"])
        if verb == "delete":
            return [
                f"DELETE FROM {target} a WHERE "
                + (
                    f"EXISTS (SELECT 1 FROM {source} b WHERE {matches})"
                    if "source-table" in action
                    else matches
                )
            ]
        names, _ = read_extract(self.engine, path, action["source-table"], action["source-schema"])
        changes = ", ".join(f"{quoted(name)} = b.{quoted(name)}" for name in names)
        insert = (
            f"INSERT INTO {target} SELECT * FROM {source} b"
            f" WHERE NOT EXISTS (SELECT 1 FROM {target} a WHERE {matches})"
        )
        return [
            f"UPDATE {target} a SET {changes} FROM {source} b WHERE {matches}",
            *{"upsert": [insert], "update": []}[verb],
        ]

    def apply(self, source, path, statements):
        """To a copy, which then takes the source's place."""
        if read_extract(self.engine, path)[0] != read_extract(self.engine, source.path)[0]:
            raise psycopg.DataError("the schemas differ")
        copy = shutil.copy(source.path, self.folder / f"{next(self._numbers)}.hyper")
        with attached(self.engine, t=copy, s=path):
            for statement in statements:
                self.engine.execute(statement)
        source.path = copy

    def new_job(self, carry_out):
        self.jobs[job := str(uuid.uuid4())] = {"polls": 0, "work": carry_out}
        return reply(f'<job id="{job}" finishCode="1"/>', 202)

    def finish_jobs(self):
        for job in self.jobs.values():
            try:
                job.pop("work", lambda: None)()
                job.setdefault("code", 0)
            except psycopg.Error as error:
                job.update(code=1, why=str(error))

    def job(self, _, method, job_id):
        if job_id not in self.jobs:
            raise Refusal(404, "404003", "no such job")
        job = self.jobs[job_id]
        job["polls"] += 1
        if method == "PUT" and job.pop("work", None):
            job["code"] = 2
        if job["polls"] >= self.polls:
            self.finish_jobs()
        if "code" not in job:
            return reply(f'<job id="{job_id}" finishCode="1"/>')
        notes = (
            f"<statusNotes><statusNote text={quoteattr(job['why'])}/></statusNotes>"
            if "why" in job
            else ""
        )
        return reply(
            f'<job id="{job_id}" completedAt="2025-03-01T00:00:00Z"'
            f' finishCode="{job["code"]}">{notes}</job>'
        )

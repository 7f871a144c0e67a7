"""Who may do what, and what nobody can reach through the server."""

import re
import ssl

import pytest

from harness.certificate import self_signed
from tests.server.home import Client, openapi

PASSWORD = "correct horse"
PUBLIC = {
    "getHealth",
    "getOpenApi",
    "getFeed",
    "signIn",
    "setPassword",
    "getPasswordLink",
    "getStatus",
}
#: Open to anyone who has signed in. They show only what that user may see.
FOR_ALL = {
    "listObjects",
    "listRuns",
    "dump",
    "listOptions",
    "listClusters",
    "listScheduleTimes",
    "getSession",
    "signOut",
    "listTokens",
    "createToken",
}
FOR_VIEWERS = {
    "getMetrics",
    "getObject",
    "listResults",
    "getRows",
    "download",
    "listFeeds",
    "createFeed",
    "getRun",
    "getLog",
    "getRejects",
}
SHEETS = {"t": {"sql": "select 1 as n", "keep": True}}
BODIES = {
    "createObject": {"kind": "folder", "path": "/new"},
    "updateObject": {"definition": {"sheets": {}}},
    "moveObject": {"path": "/new"},
    "previewDraft": {"path": "/new", "definition": {"sheets": SHEETS}, "sheet": "t"},
    "rehearseDraft": {"path": "/new", "definition": {}},
    "checkMapping": {"path": "/new", "definition": {}},
    "apply": {"folders": {"/new": {}}},
    "saveRole": {"grants": []},
}
PARAMETERS = {"uploadFile": {"path": "/new"}, "listScheduleTimes": {"cron": "@daily"}}


def test_every_route_with_no_token_a_wrong_one_and_too_low_a_role(home, admin, client_in):
    admin.create("workbook", "/w", sheets=SHEETS)
    admin.run("/w")
    home.command("group", "set", "nobody")
    feed = admin.call("POST", "objects/1/feeds")["id"]
    nobody, viewer = client_in("nobody"), client_in("viewer")
    before = home.command("dump") + home.command("user", "list")
    with Client(admin.server.url) as anonymous, Client(admin.server.url, "wharf_wrong") as wrong:
        for template, methods in openapi()["paths"].items():
            for method, operation in methods.items():
                name = operation["operationId"]
                assert ("security" in operation) == (name in PUBLIC)
                if name in PUBLIC:
                    continue
                url = admin.server.url + template.format(
                    id=feed if name == "deleteFeed" else 1, name="admin"
                )
                replies = [
                    client.request(method, url, json=BODIES.get(name), params=PARAMETERS.get(name))
                    for client in (anonymous, wrong, nobody, viewer)
                ]
                outcomes = [
                    "allowed"
                    if r.is_success
                    else "refused"
                    if r.status_code in (403, 404)
                    else r.status_code
                    for r in replies
                ]
                expected = [
                    "allowed" if name in names else "refused"
                    for names in (FOR_ALL, FOR_ALL | FOR_VIEWERS)
                ]
                assert (name, outcomes) == (name, [401, 401, *expected])
    assert home.command("dump") + home.command("user", "list") == before
    assert nobody.call("GET", "objects")["items"] == nobody.call("GET", "runs")["items"] == []


def test_a_role_gives_rights_by_folder_and_by_connection(home, admin, client_in):
    home.write("t.csv", "id\n1\n")
    home.apply(
        connections={"mine": {"url": "mine.db"}, "theirs": {"url": "theirs.db"}},
        folders={"/team": {}},
        workbooks={"/team2/w": {"sheets": SHEETS}, "/seen/w": {"sheets": SHEETS}},
    )
    rights = ["--edit", "/team", "--run", "/team", "--view", "/seen", "--use", "@mine"]
    home.command("role", "set", "team", *rights)
    home.command("group", "set", "team", "--role", "team")
    team = client_in("team")
    job = {"source": "t.csv", "target": "@mine"}
    team.create("job", "/team/j", **job)
    team.create("job", "/team2/j", 403, **job)
    team.create("job", "/team/k", 422, **job | {"target": "@theirs"})
    team.create("job", "/team/k", 403, **job | {"source": "sheet:/seen/w/t"})
    team.create("connection", "/team/c", 403, url="x.db")
    assert [item["path"] for item in team.call("GET", "objects")["items"]] == [
        "/connections/mine",
        "/seen",
        "/seen/w",
        "/team",
        "/team/j",
    ]
    assert team.run("/team/j")["status"] == "done"

    # Whoever starts it, it has its owner's rights, as they are then.
    home.command("role", "set", "team", *rights[:-2])
    assert "team lacks the right to use" in admin.run("/team/j")["report"]["error"]["message"]
    home.command("user", "remove", "team")
    assert "owner has been removed" in admin.run("/team/j")["report"]["error"]["message"]


def test_whoever_changes_a_job_lends_it_only_their_own_rights(home, wharf, user):
    home.apply(
        jobs={"/j": {"source": str(wharf.write("private.csv", "id\n1\n")), "target": "t.db"}}
    )
    assert user.run("/j")["status"] == "done"
    path = f"objects/{user.id_of('/j')}"
    user.call(
        "PUT",
        path,
        {"definition": user.call("GET", path)["definition"] | {"target": "mine.csv"}},
        403,
    )


def test_no_field_leads_out_of_the_allowed_folders_or_to_another_host(home, wharf, user):
    private = wharf.write("private/p.csv", "secret\nhunter2\n")
    home.write("t.csv", "id\n1\n")
    (home.files / "out").symlink_to(private.parent)
    (home.files / "home").symlink_to(home.folder)
    (home.files / "dangling.csv").symlink_to(private.parent / "new.csv")
    home.apply(connections={"lake": {"url": "lake/"}})
    locations = [
        *(
            str(private),
            "../private/p.csv",
            f"file://{private}",
            "out/p.csv",
            "out/*.csv",
            "dangling.csv",
        ),
        *(
            str(home.folder / "catalog.db"),
            "home/catalog.db",
            "*/../../private/p.csv",
            "${file:home/key}",
            "x${env:HOME}.csv",
        ),
        *("postgresql://127.0.0.1:1/d", "s3://bucket/x", "odbc:Driver=x"),
    ]
    job = {"source": "t.csv", "target": "t.db"}
    for location in locations:
        for field in ("source", "target", "staging"):
            user.create("job", "/j", 403, **job | {field: location})
        user.create("link", "/l", 403, source=location)
        user.create("workbook", "/w", 403, sheets={"t": {"link": location}})
    for field in ("password-file", "source-password-file", "rejects", "state", "cluster"):
        user.create("job", "/j", 403, **job | {field: "t.csv"})
    user.create("job", "/j", 403, **job, notify={"success": ["http://127.0.0.1:1/"]})
    user.create("upload", "/u", 422, file=str(private))

    # These show only when they run.
    (home.files / "lake" / "deep").mkdir(parents=True)
    (home.files / "lake" / "deep" / "p.csv").symlink_to(private)
    for number, source in enumerate(
        ["lake/", "lake/*/*.csv", "@lake", "@lake/../../private/p.csv", "@lake/${env:HOME}"]
    ):
        user.create("job", f"/j{number}", **job | {"source": source})
        assert user.run(f"/j{number}")["report"]["error"]["code"] == "forbidden"
    assert not (home.files / "t.db").exists()


def test_the_catalog_is_out_of_reach_even_inside_an_allowed_folder(home, wharf):
    token = home.token("ann", "system-user")
    with home.started("--allow-path", wharf.folder) as server, Client(server.url, token) as user:
        for source in (home.folder / "catalog.db", wharf.folder, wharf.folder / "h*" / "key"):
            user.create("link", "/l", 403, source=str(source))
        home.apply(connections={"all": {"url": f"{wharf.folder}/"}})
        for number, source in enumerate(["@all", "@all/home/key"]):
            link = user.create("link", f"/l{number}", source=source)
            user.call("GET", f"objects/{link['id']}/preview", status=403)


def test_no_sql_reaches_a_file_a_host_or_a_setting(home, wharf, user):
    private = wharf.write("private.csv", "secret\nhunter2\n")
    home.write("t.csv", "id\n1\n")
    home.sql("t.db", "CREATE TABLE t (id)")
    queries = [
        *(
            f"from '{private}'",
            f"from read_text('{home.folder}/catalog.db')",
            f"from glob('{wharf.folder}/*')",
        ),
        *(
            "from 'http://127.0.0.1:1/x.csv'",
            "select getenv('HOME')",
            "install httpfs",
            "set enable_external_access = true",
        ),
    ]
    sheets = [{"sql": sql} for sql in queries] + [
        {"link": "t.csv", "where": f"exists (from '{private}')"},
        {"link": "t.csv", "where": f"true); copy (select 1) to '{wharf.folder}/made'; select (1"},
        {
            "link": "t.db",
            "query": f"select 1); attach '{home.folder}/catalog.db' as c; select (1",
        },
    ]
    for sheet in sheets:
        reply = user.post(
            "previews", json={"path": "/w", "definition": {"sheets": {"s": sheet}}, "sheet": "s"}
        )
        assert (sheet, reply.status_code, "hunter2" in reply.text) == (sheet, 422, False)
    escape = f"1); commit; vacuum into '{wharf.folder}/made'; begin; select (1"
    user.create(
        "job", "/j", source="t.csv", target="t.db", mode="overwrite", **{"replace-where": escape}
    )
    assert user.run("/j")["status"] == "failed"
    assert not (wharf.folder / "made").exists()


def test_what_follows_a_connection_cannot_take_its_password_elsewhere(home, user):
    home.write("t.csv", "id\n1\n")
    home.apply(
        connections={"s3": {"url": "s3://key:secret@bucket/in?endpoint_override=127.0.0.1:1"}}
    )
    for number, rest in enumerate(["x@other/y", "x?endpoint_override=127.0.0.1:2", "../out/"]):
        user.create("job", f"/j{number}", source="t.csv", target=f"@s3/{rest}")
        assert user.run(f"/j{number}")["report"]["error"]["code"] == "forbidden"


def test_an_admins_connection_is_encrypted_and_bound_to_the_allowed_folders(
    home, admin, postgres_url
):
    created = admin.create("connection", "db", url=postgres_url, password="hunter2")
    assert created["definition"]["password"] == "***"
    assert admin.call("POST", f"objects/{created['id']}/test") == {"status": "ok"}
    assert not any(b"hunter2" in path.read_bytes() for path in home.folder.glob("catalog*"))
    admin.create("connection", "root", 403, url="/")
    admin.create("connection", "variable", 403, url="postgresql://a:${env:HOME}@b.invalid/c")


def test_the_first_start_prints_a_link_that_works_once(home):
    with home.started() as server, Client(server.url) as browser:
        link = server.printed_line().split()[-1]
        form = {"secret": link.split("/")[-1], "password": PASSWORD}
        assert browser.call("GET", "status") == {"needs_admin": True, "has_session": False}
        assert browser.call("GET", f"password/{form['secret']}") == {"name": None}
        browser.call("POST", "password", form | {"name": "a/b"}, 422)
        browser.call("POST", "password", form | {"name": "ann"})
        browser.call("POST", "password", form | {"name": "eve"}, 404)
        browser.call("GET", f"password/{form['secret']}", status=404)
        assert browser.call("POST", "session", {"name": "ann", "password": PASSWORD})["is_admin"]
    assert PASSWORD.encode() not in (home.folder / "catalog.db").read_bytes()


@pytest.fixture
def browser(home, admin):
    """It can sign in as ann."""
    link = home.command("user", "add", "ann", "--group", "system-user").split()[-1]
    with Client(admin.server.url) as client:
        client.call("POST", "password", {"secret": link.split("/")[-1], "password": PASSWORD})
        yield client


def test_a_session_needs_its_csrf_token_and_ends(home, browser):
    reply = browser.post("session", json={"name": "ann", "password": PASSWORD})
    assert re.search("HttpOnly; SameSite=Strict", reply.headers["set-cookie"])
    browser.create("folder", "/f", 403)
    browser.headers["X-CSRF-Token"] = reply.json()["csrf_token"]
    browser.create("folder", "/f", 201)
    home.advance(hours=12)
    browser.call("GET", "session", status=401)


def test_sign_in_is_rate_limited(home, browser):
    for _ in range(5):
        browser.call("POST", "session", {"name": "ann", "password": "wrong"}, 401)
    browser.call("POST", "session", {"name": "ANN", "password": PASSWORD}, 429)
    home.advance(minutes=5)
    browser.call("POST", "session", {"name": "ann", "password": PASSWORD}, 200)


def test_a_token_is_stored_hashed_and_can_be_revoked(home, admin):
    made = admin.call("POST", "tokens", {"label": "nightly"})
    assert not any(
        made["token"].encode() in path.read_bytes() for path in home.folder.glob("catalog*")
    )
    with Client(admin.server.url) as client:
        client.headers["X-AUTH-TOKEN"] = made["token"]
        client.call("DELETE", "users/admin", status=409)
        client.call("DELETE", f"tokens/{made['id']}")
        client.call("GET", "session", status=401)


def test_tls(home, wharf):
    certificate, key = self_signed(wharf.folder)
    trust = ssl.create_default_context(cafile=certificate)
    with (
        home.started("--tls-cert", certificate, "--tls-key", key) as server,
        Client(server.url, verify=trust) as client,
    ):
        assert server.url.startswith("https:")
        assert client.get(f"{server.url}/healthz").json() == {"status": "ok"}

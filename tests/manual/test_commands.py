"""The manual's commands do what it says."""

import re

import pytest

from harness.hyper import HYPERD
from harness.minio import running_minio
from harness.mysql import running_mysql
from harness.postgres import running_postgres
from tests.manual.pages import PAGES, examples_of, shows, status_of
from tests.manual.terminal import Terminal, can_run, check
from tests.manual.world import Servers, make_files
from tests.sinks.targets.mysql import SETTINGS

pytestmark = pytest.mark.xdist_group("manual")

# Their commands build, install or measure Wharf, or are separate sketches.
ONLY_CHECKED = {"contributing.md", "install.md", "performance.md", "reference.md"}


@pytest.fixture(scope="module")
def servers():
    with (
        running_postgres({"fsync": "off"}) as postgres,
        running_mysql(SETTINGS) as mysql,
        running_minio() as minio,
    ):
        yield Servers(postgres, mysql, minio)


@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=lambda page: page.name)
def test_the_commands_of_a_page(wharf, servers, page):
    wharf.env["WHARF_HYPERD"] = str(HYPERD)
    make_files(wharf.folder)
    if page.name not in ONLY_CHECKED and re.search(r"db/shop|DSN=", page.read_text()):
        servers.reset()
    with Terminal(wharf, servers) as terminal:
        for example in examples_of(page):
            printed = None
            for command in example.commands:
                if page.name in ONLY_CHECKED or not can_run(command):
                    check(wharf, command)
                    printed = None
                    continue
                status, printed = terminal.type(command)
                assert status == status_of(command), f"{command}\n{printed}"
            if example.output is not None:
                assert printed is not None, "output is shown of a command that cannot run"
                assert shows(example.output, printed), f"{example.commands[-1]}\n{printed}"


@pytest.mark.parametrize(
    "command",
    [
        "wharf export a.csv postgresql://app@elsewhere/shop",
        "wharf export postgresql://ro@db/shop hive2://hive/sales",
        "wharf export a.csv 'odbc:DSN=other'",
        "curl https://example.com/",
        "git clone URL",
    ],
)
def test_what_names_another_host_is_not_run(command):
    assert not can_run(command)


@pytest.mark.parametrize(
    "command",
    [
        "wharf exports a.csv b.db",
        "wharf export a.csv b.db --keys id",
        "wharf export a.csv b.db --mode merge",
        "./dev tests",
    ],
)
def test_a_wrong_command_does_not_pass_the_check(wharf, command):
    with pytest.raises(AssertionError):
        check(wharf, command)

"""Runs the tests of web/tests in Chromium. Each starts a server of its own."""

import os
import subprocess
from pathlib import Path

import pytest

from harness.server import running_mailpit

WEB = Path(__file__).parents[2] / "web"


@pytest.mark.xdist_group("web")
@pytest.mark.parametrize("spec", sorted(path.name for path in WEB.glob("tests/*.spec.ts")))
def test_in_a_browser(spec, postgres_url):
    with running_mailpit() as (smtp, mailbox):
        servers = {"POSTGRES_URL": postgres_url, "SMTP_URL": smtp, "MAILBOX_URL": mailbox}
        result = subprocess.run(
            ["node_modules/.bin/playwright", "test", spec],
            cwd=WEB,
            env=os.environ | servers,
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout + result.stderr

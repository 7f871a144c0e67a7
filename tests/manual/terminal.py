"""Types the manual's commands into a shell, or has the program check those that cannot run."""

import os
import re
import shlex
import subprocess
from contextlib import ExitStack

from harness.server import running_server
from tests.manual.pages import ROOT

_USUAL_SERVER = "http://127.0.0.1:8470"
_RUNS = re.compile(r"(wharf|\./dev run|curl|api|cat)\b|[A-Z]+=")
# Each of these needs a machine, a download or a certificate that the tests do not have.
_NEEDS_MORE = re.compile(r"--cluster|wharf install|ssl-?(mode|ca)|--tls-cert")
_PRIVATE = re.compile(r"s3://|(postgresql|mysql)://(\S*@)?db/|odbc:DSN=warehouse;|" + _USUAL_SERVER)


def can_run(command):
    """Only if every address in it stands for a private server."""
    elsewhere = re.search(r"://|odbc:", _PRIVATE.sub("", command))
    return bool(_RUNS.match(command)) and not elsewhere and not _NEEDS_MORE.search(command)


def check(wharf, command):
    """Fails unless the command is well formed. Nothing is opened, and no host is contacted."""
    subprocess.run(["bash", "-n", "-c", command], check=True)
    words = shlex.split(command.replace("\\\n", " "), comments=True)
    for dev in (i for i, word in enumerate(words) if word.endswith("/dev")):
        usage = (ROOT / "dev").read_text()
        assert re.search(rf"^\s*(\S+ \| )*{words[dev + 1]}( \| \S+)*\)", usage, re.M), command
    if "wharf" not in words or words.index("wharf") not in (0, _after_pipe(words)):
        return
    arguments = words[words.index("wharf") + 1 :]
    if arguments[0] == "sqoop":
        assert wharf.run(*arguments, "--print-command").returncode == 0, command
    elif arguments[0] in ("install", "completion"):
        assert arguments[1] in wharf.run(arguments[0], "--help").stdout, command
    else:
        # Stray arguments are the last thing that the parser objects to.
        result = wharf.run(*arguments, "stray", "stray")
        assert result.stderr.startswith("error: too many arguments"), f"{command}\n{result.stderr}"


def _after_pipe(words):
    return words.index("|") + 1 if "|" in words else 0


class Terminal(ExitStack):
    """One shell in the folder of `wharf`, so that a page's commands build on each other."""

    def __init__(self, wharf, servers):
        super().__init__()
        self._wharf, self._servers, self._server_url = wharf, servers, None
        path = os.pathsep.join([str(wharf.program.parent), os.environ["PATH"]])
        self._env = wharf.env | servers.environment() | {"PATH": path}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._shell = self.enter_context(
            subprocess.Popen(["bash", "-o", "pipefail"], cwd=wharf.folder, env=self._env, **pipes)
        )

    def type(self, command):
        """Returns the exit status, and all that was printed."""
        folder = self._wharf.folder
        command = re.sub(r"  +# .*", "", command).replace("./dev run", "wharf")
        command = self._servers.mapped(command)
        command = re.sub(r"(?<=[ :])/(?=(srv|backups|data|run)/)", f"{folder}/", command)
        if command.startswith("wharf serve"):
            return self._serve(shlex.split(command)[2:])
        if _USUAL_SERVER in command:
            assert self._server_url, "the page has started no server"
            command = command.replace(_USUAL_SERVER, self._server_url)
        printed = folder / ".printed"
        print(f"{{ {command}\n}} >{printed} 2>&1 </dev/null; echo $?", file=self._shell.stdin)
        self._shell.stdin.flush()
        return int(self._shell.stdout.readline()), printed.read_text()

    def _serve(self, options):
        """As in a second terminal, and on a free port."""
        folder = self._wharf.folder
        options = [folder / word if (folder / word).exists() else word for word in options]
        server = self.enter_context(running_server(self._wharf.program, self._env, options))
        self._server_url = server.url
        return 0, ""

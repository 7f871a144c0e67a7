"""Completion, by pressing Tab in each shell."""

import os
import pty
import re
import select
import subprocess

import pytest

from tests.package.checkout import ROOT, share_one_package
from tests.sinks.runs import wait_until

pytestmark = share_one_package

SHELLS = ROOT / ".env/package/bin"
COMMANDS = {
    "bash": ["bash", "--norc", "-i"],
    "zsh": [SHELLS / "zsh", "-f", "-i"],
    "fish": [SHELLS / "fish", "--no-config", "-i"],
}
#: In place of the program, a function that notes its arguments.
RECORD = 'wharf() { echo "$*" >>typed; }'
RECORD_IN_FISH = 'function wharf; echo "$argv" >>typed; end'
SETUPS = [
    ("bash", "source <(wharf completion bash)"),
    ("bash", "source $prefix/share/bash-completion/completions/wharf.bash"),
    ("zsh", "autoload compinit; compinit -Du; source <(wharf completion zsh)"),
    ("zsh", "fpath+=$prefix/share/zsh/site-functions; autoload compinit; compinit -Du"),
    ("fish", "wharf completion fish | source"),
    ("fish", "set fish_complete_path $prefix/share/fish/vendor_completions.d"),
]
#: What is typed before Tab, and what it becomes.
CASES = {
    "exp": "export",
    "--ver": "--version",
    "connection te": "connection test",
    "completion z": "completion zsh",
    "state res": "state reset",
    "export ord": "export orders.csv",
    "export a b --rejects ord": "export a b --rejects orders.csv",
    "export a b --help --on-i": "export a b --help --on-invalid",
    "export a b --mode ups": "export a b --mode upsert",
    "export a b --mode=ov": "export a b --mode=overwrite",
    "export 'a b' mysql://u@h:1/d --dry": "export a b mysql://u@h:1/d --dry-run",
    "serve --allow": "serve --allow-path",
    "sqoop export --export-d": "sqoop export --export-dir",
}


@pytest.mark.parametrize(("shell", "setup"), SETUPS)
def test_tab_completes(wharf, prefix, shell, setup):
    wharf.write("orders.csv", "")
    typed = wharf.write("typed", "")
    env = wharf.env | {"PATH": f"{prefix}/bin:{os.defpath}", "TERM": "dumb", "prefix": str(prefix)}
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    command = ["setsid", "--ctty", *COMMANDS[shell]]

    def has_run(count):
        while select.select([keyboard], [], [], 0)[0]:
            print(os.read(keyboard, 4096).decode(errors="replace"), end="")
        return typed.read_text().count("\n") == count

    record = RECORD_IN_FISH if shell == "fish" else RECORD
    lines = [f"{setup}; {record}; wharf ready", *(f"wharf {start}\t" for start in CASES)]
    with subprocess.Popen(command, cwd=wharf.folder, env=env, **streams) as process:
        try:
            for count, line in enumerate(lines, 1):
                os.write(keyboard, f"{line}\n".encode())
                wait_until(lambda count=count: has_run(count))
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
    assert typed.read_text().splitlines() == ["ready", *CASES.values()]


def offers(wharf, *words):
    return {line.split("\t")[0] for line in wharf.run("complete", *words).stdout.splitlines()}


def test_the_offers_are_what_the_help_lists(wharf):
    usage = wharf.run("--help").stdout.split("Examples:")[0]
    names = re.findall(r"^  wharf ([a-z]+(?: [a-z]+(?= ))?)", usage, re.M)
    assert offers(wharf, "") == {name.split()[0] for name in names}
    assert {"export", "user add"} <= set(names)
    for words in map(str.split, names):
        listed = set(re.findall(r"^  (--[a-z-]+)", wharf.run(*words, "--help").stdout, re.M))
        offered = offers(wharf, *words, "--") - {"--help"}
        # Sqoop's help has several flags on a line.
        assert listed < offered if words[0] == "sqoop" else listed == offered, words


@pytest.mark.parametrize("arguments", [[], ["tcsh"], ["bash", "zsh"]])
def test_completion_needs_one_known_shell(wharf, arguments):
    result = wharf.run("completion", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert "bash, zsh or fish" in result.stderr

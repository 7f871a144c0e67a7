"""Runs the wharf program as a user would."""

import json
import os
import subprocess
from pathlib import Path


class Wharf:
    """The program, with a scratch folder as its working and home folder."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.env = {"HOME": str(folder), "PATH": os.defpath}

    def write(self, name, content):
        """Makes a file of exactly these characters or bytes."""
        path = Path(self.folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *arguments, env=None, **options):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | (env or {}),
            **(streams | options),
        )

    def run(self, *arguments, stdin=b"", env=None, **options):
        with self.start(*arguments, env=env, **options) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        return subprocess.CompletedProcess(
            process.args, process.returncode, stdout.decode(), stderr.decode()
        )

    def export(self, *arguments, status=0, **options):
        """Returns the report, having checked the exit status and that the counts add up."""
        result = self.run("export", *arguments, "--json", **options)
        assert result.returncode == status, result.stdout + result.stderr
        report = json.loads(result.stdout)
        assert report["status"] == ("failed" if status else "done")
        counts = dict(report["rows"])
        assert counts.pop("read") == sum(counts.values())
        return report

    def fail(self, *arguments, status=1, **options):
        """Returns the error of an export that must fail."""
        return self.export(*arguments, status=status, **options)["error"]

    def inspect(self, *arguments, **options):
        result = self.run("inspect", *arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)


def rejects_of(report):
    return [json.loads(line) for line in Path(report["rejects_file"]).read_bytes().splitlines()]

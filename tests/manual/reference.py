"""Makes docs/reference.md from the program's help, which comes from its declarations."""

import re
import subprocess
import sys
from textwrap import dedent

from tests.manual.pages import ROOT

PAGE = ROOT / "docs" / "reference.md"
REWRITE = ".env/test/bin/python -m tests.manual.reference build/release/bin/wharf"
_INTRODUCTION = f"""<!-- Generated. To rewrite it: {REWRITE} -->

# Reference

Every command and option, as `wharf COMMAND --help` lists them. [Saved jobs](jobs.md) and the REST
API take the options of `wharf export` under the same names, without the dashes."""


def _help(program, command=""):
    asked = [program, *command.split(), "--help"]
    return subprocess.run(asked, capture_output=True, text=True, check=True).stdout


def _escaped(text):
    return re.sub(r"([\\*<|])", r"\\\1", text)


def _table(lines):
    rows = ["| Option | Meaning |", "|---|---|"]
    for entry in re.split(r"\n(?=  --)", lines):
        option, meaning = re.split(r"\s{2,}| (?=[A-Z][a-z]* )", entry.strip(), maxsplit=1)
        option = option.replace("|", "\\|")
        rows.append(f"| `{option}` | {_escaped(' '.join(meaning.split()))} |")
    return "\n".join(rows)


def _section(command, text):
    parts = [f"## wharf {command}"]
    for paragraph in text.strip().split("\n\n"):
        title, _, body = paragraph.partition(":\n")
        if title.startswith("Example") and command != "completion":  # Its lines say where they go.
            parts.append(f"```sh\n{dedent(body)}\n```")
        elif title in ("Usage", "Examples"):
            parts.append(f"```\n{dedent(body)}\n```")
        elif paragraph.startswith(" "):
            parts.append(f"```\n{dedent(paragraph)}\n```")
        elif not body:
            parts.append(paragraph)
        elif command == "sqoop export":  # It lists several flags on a line.
            parts.append(f"**{title}**\n\n```\n{dedent(body)}\n```")
        else:
            parts.append(("" if title == "Options" else f"**{title}**\n\n") + _table(body))
    return "\n\n".join(parts)


def generate(program):
    overview = _help(program).partition("\nExamples:")[0]
    commands = re.findall(r"^  wharf ([a-z]+(?: [a-z]+(?= ))?)", overview, re.M)
    sections = [_section(command, _help(program, command)) for command in commands]
    contents = ", ".join(f"[{name}](#wharf-{name.replace(' ', '-')})" for name in commands)
    return "\n\n".join([_INTRODUCTION, contents, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(generate(sys.argv[1]))

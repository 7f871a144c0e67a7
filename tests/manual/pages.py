"""The manual as data: its pages, and their commands, links and anchors."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCED = re.compile(r"^```\w*\n.*?^```$", re.M | re.S)
_EXAMPLE = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.M | re.S)


@dataclass
class Example:
    """An `sh` block. A `text` block right below it is what its last command prints."""

    commands: list[str]
    output: str | None


def examples_of(page):
    return [
        # A command goes on in the lines that are indented.
        Example(re.split(r"\n+(?=\S)", block[1].strip()), block[2])
        for block in _EXAMPLE.finditer(page.read_text())
    ]


def definitions_of(page):
    """The `yaml` blocks that are whole files."""
    return re.findall(r"^```yaml\n(\w+:\n.*?)^```$", page.read_text(), re.M | re.S)


def status_of(command):
    """0, unless it ends in a comment such as `# exits 1`."""
    stated = re.search(r"# exits (\d)$", command)
    return int(stated[1]) if stated else 0


def shows(output, printed):
    """Whether `output` stands for `printed`: `...` is any text, and times may differ."""

    def plain(text):
        return re.sub(r" +$", "", re.sub(r"\d+\.\d+ s\b", "0 s", text), flags=re.M).strip()

    pattern = ".*".join(map(re.escape, plain(output).split("...")))
    return re.fullmatch(pattern, plain(printed), re.S) is not None


def _prose(page):
    return _FENCED.sub("", page.read_text())


def links_of(page):
    """Those within the project."""
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", _prose(page)))
    return [link for link in links if "://" not in link]


def anchors_of(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.+)", _prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}

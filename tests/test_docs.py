"""The manual's examples run, and its links lead somewhere.

On each page, in order and in one empty folder: a block marked ``file=NAME`` is saved, a ``python`` block is run, and
so is each ``$ kibitz`` line of a ``console`` block. One whose shown output starts with ``error`` must be refused.
"""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ kibitz ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, kibitz):
    namespace = {"__name__": "example"}
    for language, info, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if name := re.search(r"file=(\S+)", info):
            Path(name[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "console":
            for command, shown in COMMAND.findall(code):
                line, _, saved = command.replace("\\\n", " ").partition(" > ")
                run = kibitz(*shlex.split(line, comments=True))
                assert run.status == (2 if shown.startswith("error") else 0), f"kibitz {command}\n{run.err}"
                if saved:
                    Path(saved.split()[0]).write_text(run.out, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

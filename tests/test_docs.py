"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from onlooker.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(text, name(page), "exec"), names)
            continue
        for line in re.findall(r"^\$ onlooker (.*)", text.replace("\\\n", " "), re.MULTILINE):
            result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"


def test_links_lead_to_files():
    broken = [
        f"{name(page)}: {target}"
        for page in PAGES
        for target in re.findall(
            r"\]\((?!https?:)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8"))
        )
        if not (page.parent / target).exists()
    ]
    assert not broken

"""The manual's examples run, and its links lead somewhere."""

import argparse
import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEED_MORE = {"assessors", "formats", "gaps", "review", "scale", "study"}
"""Their commands need a server, people or special files, and have tests of their own. Here they are only parsed."""
TEXT = "No fever. Left knee pain. Allergic to penicillin."
each_page = pytest.mark.parametrize("page", PAGES, ids=[str(page.relative_to(ROOT)) for page in PAGES])


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(block):
    lines = (shlex.split(line.split(" > ")[0], comments=True) for line in block.splitlines())
    return [words[1:] for words in lines if words[:1] == ["clinfid"]]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("reference", "output", "source", "visit", "note", "record"):
        Path(f"{name}.txt").write_text(TEXT)
    for name in ("references", "acme", "zenith"):
        Path(name).mkdir()
        Path(name, "1.txt").write_text(TEXT)
    for name in ("cases", "released", "candidate"):
        Path(f"{name}.jsonl").write_text(json.dumps({"id": "1", "reference": TEXT, "output": TEXT}))
    Path("cases.csv").write_text(f"reference,output\n{TEXT},{TEXT}\n")
    Path("examples").symlink_to(ROOT / "examples")


@each_page
def test_examples_run(page, files, call):
    for language, block in blocks(page):
        if language == "python":
            defined = {}
            exec(block, defined)
            for name in (name for name in defined if name.startswith("test_")):
                defined[name]()
        for words in commands(block) if language == "sh" else ():
            parser = argparse.ArgumentParser()
            import_module(f"clinfid.cli.{words[0]}").configure(parser)
            assert parser.parse_known_args(words[1:])[1] == []
            if page.stem not in NEED_MORE:
                status, _, messages = call(*words)
                assert status == 0, (words, messages)


def test_the_readme_prints_what_it_says(capsys):
    (block,) = (block for language, block in blocks(PAGES[0]) if language == "python")
    exec(block, {})
    assert capsys.readouterr().out == block.rpartition("# ")[2]


@each_page
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]

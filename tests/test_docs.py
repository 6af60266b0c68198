"""The manual's examples run, its commands exist, and its links lead somewhere."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from arena.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
README = PAGES[0].read_text(encoding="utf-8")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield token
        yield from token.children or ()


def examples(page):
    """The page's Python blocks as one script, in which each line keeps its number."""
    script = ""
    for token in tokens(page):
        if token.type == "fence" and token.info == "python":
            script += "\n" * (token.map[0] + 1 - script.count("\n")) + token.content
    return script


def command_lines(page):
    """The words after each `rps` in the page's code."""
    for token in tokens(page):
        if token.type == "code_inline" or (token.type == "fence" and token.info != "python"):
            text = token.content.replace("\\\n", " ")
            for line in re.findall(r"(?:^|[|&$!] *|bin/)rps +([^\n#|&>]+)", text, re.MULTILINE):
                yield re.sub(r"[\[\]]", "", line).split()


def unknown_words(words):
    name = words[0]
    if name in ("--help", "--version", "COMMAND"):
        return []
    if name not in COMMANDS:
        return [name]
    command = main.get_command(click.Context(main), name)
    known = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
    flags = (word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word))
    return [f"{name} {flag}" for flag in flags if flag not in known]


def broken_links(page):
    for token in tokens(page):
        link = urlsplit(token.attrGet("href") or token.attrGet("src") or "")
        target = page.parent / unquote(link.path) if link.path else page
        if link.scheme:
            continue
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            yield link.geturl()


def anchors(page):
    found = list(tokens(page))
    titles = (found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@each([page for page in PAGES if examples(page)])
def test_the_examples_run(page, tmp_path):
    # A real file, since an export reads the source of the classes that it takes.
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text(examples(page), encoding="utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@each(PAGES)
def test_the_examples_import_public_names(page):
    assert not re.findall(r"from (?:agent|arena|meta|policies)\.\S+", examples(page))


@each(PAGES)
def test_the_commands_and_flags_exist(page):
    assert not [word for words in command_lines(page) for word in unknown_words(words)]


@each(PAGES)
def test_the_links_lead_somewhere(page):
    assert not list(broken_links(page))


def test_the_picture_of_the_cascade_can_be_drawn_again():
    figure = runpy.run_path(str(ROOT / "docs" / "pictures.py"))["cascade"]()
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert {"Counter(Dllu1)", "This round it follows TopRows(decay=0.8)."} <= set(texts)


def test_the_readme_lists_every_page():
    assert not [
        page.name for page in PAGES[1:] if f"](docs/{page.name})" not in README.split("## Docs")[1]
    ]


def test_a_wrong_page_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A title\n[a](#a-title) [b](#other) [c](gone.md) `rps bild`\n"
        "```console\n$ rps match a b --gmes 2 --json\n```\n```python\nfault\n```\n"
    )
    assert list(broken_links(page)) == ["#other", "gone.md"]
    assert list(map(unknown_words, command_lines(page))) == [["bild"], ["match --gmes"]]
    assert examples(page).splitlines()[6] == "fault"

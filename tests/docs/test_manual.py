"""The manual is complete: its links lead somewhere, and it names every command and option."""

import re

import click

from tests.docs.test_pages import PAGES, each_page, text_of
from unwritten.cli import unwritten


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(map(text_of, PAGES))
    names = {f"unwritten {name}" for name in unwritten.commands} | {
        option.opts[0]
        for command in unwritten.commands.values()
        for option in command.params
        if isinstance(option, click.Option)
    }
    assert [name for name in sorted(names) if not re.search(rf"{name}\b", manual)] == []

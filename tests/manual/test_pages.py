"""The manual's examples work as they are printed, and its links lead somewhere."""

from functools import cache

import pytest

from tests.manual.pages import DOCS, ROOT, Page

FOR_MAINTAINERS = {"architecture.md", "figures.md"}
RUN_ELSEWHERE = {"drivers.md"}  # see test_driver.py
WITHOUT_A_TASK = {"glossary.md"}
IN_A_BROWSER = {"billing.md", "console.md", "lists.md", "recipients.md"}  # see test_steps.py
FOR_USERS = sorted({path.name for path in DOCS.glob("*.md")} - FOR_MAINTAINERS - WITHOUT_A_TASK)

read = cache(Page)


@pytest.mark.parametrize("name", sorted(set(FOR_USERS) - RUN_ELSEWHERE))
def test_the_examples_work_as_printed(name, request):
    page = read(DOCS / name)
    reader = request.getfixturevalue(
        "reader_with_nothing" if page.starts_from_nothing else "reader"
    )

    for example in page.examples():
        reader.follow(example)


@pytest.mark.parametrize("name", FOR_USERS)
def test_the_page_opens_with_an_example(name):
    page = read(DOCS / name)
    opening = page.opening("ordered_list_open" if name in IN_A_BROWSER else "fence")

    assert name in IN_A_BROWSER or [each for each in page.examples() if each.mark != "given"]
    assert "table_open" not in opening
    assert opening.count("heading_open") <= 2
    assert opening.count("paragraph_open") <= 4


def test_every_link_and_anchor_resolves():
    broken = []
    for path in [*ROOT.glob("*.md"), *DOCS.glob("*.md"), ROOT / "client/README.md"]:
        for link in read(path).links():
            file, _, anchor = link.partition("#")
            target = (path.parent / file).resolve() if file else path
            is_found = target.exists() and (not anchor or anchor in read(target).anchors())
            if not is_found and "://" not in link:
                broken.append(f"{path.name}: {link}")

    assert broken == []

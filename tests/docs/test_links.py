import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from doc_pages import PAGES, ROOT, spans, tokens


def links(page):
    """The file and the heading of each link that stays in the repository."""
    for span in spans(page, "link_open", "image"):
        url = urlsplit(span.attrs.get("href") or span.attrs["src"])
        if not url.scheme:
            yield ((ROOT / page).parent / url.path).resolve() if url.path else ROOT / page, url.fragment


def anchors(page):
    """The page's headings, as GitHub names them."""
    titles = [title.content for token, title in pairwise(tokens(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {path for path, _ in links("README.md")}
    assert [page for page in PAGES[1:] if ROOT / page not in linked] == []

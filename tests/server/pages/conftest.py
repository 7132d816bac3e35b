import importlib.util
import shutil

import pytest
from scripted_solver import scripted_solver

# With these, Chromium contacts nothing by itself.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser(missing):
    """For one module only, because Playwright keeps an event loop running in this thread."""
    if not (importlib.util.find_spec("playwright") and shutil.which("chromium")):
        missing("playwright or chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def solver():
    with scripted_solver() as solver:
        yield solver


@pytest.fixture
def site(solver, serve, tmp_path):
    """A client of the server behind the pages. Its folder of exams is `questions`."""
    (tmp_path / "questions").mkdir()
    site = serve(solver_url=solver.url, questions=tmp_path / "questions")
    site.questions = tmp_path / "questions"
    yield site
    solver.allow()


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script throws, or the Content-Security-Policy refuses anything."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []


@pytest.fixture
def markup():
    """Text that would change the page, if it were ever read as HTML."""
    return '</script><b id="injected">bold</b>'


@pytest.fixture
def fits_a_phone(page):
    def fits():
        page.set_viewport_size({"width": 340, "height": 700})
        return page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")

    return fits

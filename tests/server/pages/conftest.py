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
    if not (all(map(importlib.util.find_spec, ["playwright", "axe_playwright_python"])) and shutil.which("chromium")):
        missing("playwright, axe-playwright-python or chromium is not installed")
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


@pytest.fixture
def accessibility_faults(page):
    """The serious and critical findings of axe-core in the page as it is, in light and in dark."""
    from axe_playwright_python.sync_playwright import Axe

    def faults():
        found = []
        for scheme, options in {"light": {}, "dark": {"runOnly": ["color-contrast"]}}.items():
            page.emulate_media(color_scheme=scheme)
            found += Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]

    return faults


@pytest.fixture
def slow_double_click(page):
    """Two clicks at one spot, too far apart for the browser to count them as a pair. `between` runs between them."""

    def click(control, between=lambda: None):
        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        # The page's clock stands still, so that a busy machine cannot stretch the gap.
        page.evaluate("() => { const now = performance.now(); window.gap = 0; performance.now = () => now + gap; }")
        page.mouse.click(*spot)
        between()
        page.evaluate("gap = 800")
        page.mouse.click(*spot)
        page.evaluate("() => void delete performance.now")

    return click


@pytest.fixture
def hold(page):
    """`hold(pattern)` makes the server hang on those requests. It gives the list of them, each with `continue_()`."""

    def start(pattern):
        held = []
        page.route(pattern, lambda route: held.append(route))
        return held

    return start

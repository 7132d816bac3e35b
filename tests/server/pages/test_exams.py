import pytest
from scripted_solver import write_exam

pytestmark = pytest.mark.slow


@pytest.fixture
def held_run(site, solver, page, expect):
    """The Exams page, with a run of two questions that the solver has not yet been allowed to answer."""
    write_exam(site.questions / "parity.jsonl", 2)
    solver.hold()
    page.goto(f"{site.url}/#/exams")
    expect(page.locator(".solver")).to_contain_text("Connected")
    page.get_by_role("button", name="Run parity.jsonl").click()


def test_a_solver_and_a_question_set_that_arrive_later_are_run(site, solver, page, expect, markup, fits_a_phone):
    solver.name = None
    page.goto(f"{site.url}/#/exams")
    expect(page.locator(".solver")).to_contain_text("No answer")
    solver.name = markup
    write_exam(site.questions / "parity.jsonl", 4)
    expect(page.locator(".solver")).to_have_text(f"Connected {markup}")

    page.get_by_role("button", name="Run parity.jsonl").click()
    expect(page.get_by_text("4 items", exact=True)).to_be_visible()
    expect(page.locator(".tile").first).to_contain_text("~50%")
    page.locator("summary").nth(1).press("Enter")
    expect(page.locator(".choices > li")).to_have_text(
        ["Ano Answer-3<b>Because</b> it is short.a hunch", "Bcertainly Chosen4"]
    )
    assert page.locator("#injected").count() == 0
    assert fits_a_phone()


def test_a_built_in_solver_shows_its_evidence(site, page, expect):
    page.goto(f"{site.url}/#/exams")
    page.get_by_role("radio", name="Text search Scores").check()
    page.get_by_role("button", name="Run Sample exam").click()
    expect(page.get_by_role("heading", name="text-search Finished")).to_be_visible()
    page.locator("summary").first.click()
    expect(page.locator(".choices .quotes").first).to_contain_text("the sample corpus")


def test_a_run_whose_solver_goes_down_says_so_and_does_not_finish_well(
    site, solver, page, expect, accessibility_faults
):
    write_exam(site.questions / "parity.jsonl", 2)
    solver.hold()
    solver.garbles += ["Is 0 even?", "Is 1 even?"]
    page.goto(f"{site.url}/#/exams")
    expect(page.locator(".solver")).to_contain_text("Connected")
    page.get_by_role("button", name="Run parity.jsonl").click()
    expect(page.locator(".tile").first).to_contain_text("no result yet")
    solver.name = None
    expect(page.get_by_text("The solver does not answer.")).to_be_visible()

    solver.name = "Longest"
    solver.allow()
    expect(page.get_by_role("heading", name="Failed")).to_be_visible()
    expect(page.get_by_text("Error in items q0, q1: The solver at")).to_be_visible()
    assert accessibility_faults() == []

    solver.garbles.clear()
    solver.hold()
    page.get_by_role("button", name="Retry the errors").click()
    for done in "01":
        expect(page.locator(".tile", has_text="Done").locator("strong")).to_have_text(done)
        solver.allow(1)


def test_the_solver_that_was_run_stays_chosen_and_is_not_blamed_for_the_server(site, solver, page, expect):
    solver.name = None
    page.goto(f"{site.url}/#/exams")
    rows = b'Asked,A,B,Solution\n"Read.\nWho barks?",dogs,owls,A\n'
    page.get_by_label("Upload a file").set_input_files({"name": "quiz.csv", "mimeType": "text/csv", "buffer": rows})
    page.get_by_role("combobox", name="Question").select_option("Asked")
    page.get_by_role("combobox", name="Answer key").select_option("Solution")
    page.get_by_role("button", name="Continue").press("Enter")
    expect(page.get_by_role("button", name="Run quiz.csv")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 item", exact=True)).to_be_visible()
    page.locator("summary").click()
    expect(page.get_by_text("The solver gave no evidence")).to_be_visible()
    assert page.locator(".gist").inner_text() == "Read.\nWho barks?"
    assert page.locator(".choices .value[width='100%']").count() == 0

    solver.name = "Longest"
    expect(page.locator(".solver")).to_contain_text("Connected")
    expect(page.get_by_role("radio").first).to_be_checked()
    page.route("**/internal/solver", lambda route: route.fulfill(status=502))
    expect(page.locator(".solver")).to_contain_text("Unknown")


def test_a_changed_question_set_is_named_without_its_folder(held_run, site, page, expect):
    page.get_by_role("button", name="Cancel").press("Enter")
    write_exam(site.questions / "parity.jsonl", 3)
    page.get_by_role("button", name="Resume").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("(parity.jsonl, as it was then)")


def test_the_focus_stays_near_a_list_that_changes_behind_a_dialog(site, page, expect):
    page.goto(f"{site.url}/#/exams")
    dropped = page.evaluate_handle(
        "rows => { const data = new DataTransfer(); data.items.add(new File([rows], 'a.csv')); return data; }",
        "question,A,B,answer\nIs it?,yes,no,A\n",
    )
    page.get_by_role("radiogroup").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_role("button", name="Run a.csv")).to_be_focused()
    page.get_by_role("button", name="Remove a.csv").press("Enter")
    write_exam(site.questions / "parity.jsonl", 2)
    expect(page.get_by_text("parity.jsonl")).to_be_attached()
    page.keyboard.press("Escape")
    expect(page.locator(".card:focus-within")).to_contain_text("Question sets")


def test_a_row_that_is_being_read_stays_open_when_its_run_ends(held_run, solver, page, expect):
    solver.allow(1)
    page.locator("summary").click()
    solver.allow()
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()
    expect(page.locator(".choices")).to_be_visible()
    page.get_by_role("button", name="Show the results").click()
    expect(page.locator(".item")).to_have_count(2)

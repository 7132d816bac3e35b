import pytest
from scripted_solver import write_exam

pytestmark = pytest.mark.slow


def test_a_solver_and_a_question_set_that_arrive_later_are_run(site, solver, page, expect, markup, fits_a_phone):
    solver.name = None
    page.goto(f"{site.url}/#/exams")
    expect(page.locator(".solver")).to_contain_text("No answer")
    solver.name = markup
    write_exam(site.questions / "parity.jsonl", 4)
    expect(page.locator(".solver")).to_have_text(f"Connected {markup}")

    page.get_by_role("button", name="Run parity.jsonl").click()
    expect(page.get_by_text("4 items", exact=True)).to_be_visible()
    expect(page.locator(".tile").first).to_contain_text("50.0%")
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

import json

import pytest
from scripted_solver import write_exam

pytestmark = pytest.mark.slow


def test_the_bundled_sample_runs_on_the_checker(site, page, expect, fits_a_phone):
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_label("Rows to ask").fill("2")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="checker (base) Finished")).to_be_visible()
    expect(page.locator(".item")).to_have_count(4)
    page.locator("summary").nth(1).click()
    expect(page.locator(".item .evidence mark").first).to_be_visible()
    assert fits_a_phone()


def test_an_uploaded_file_is_run_or_explained(site, page, expect, tmp_path):
    (tmp_path / "bad.csv").write_text("answer,label\nYes.,1\n")
    (tmp_path / "good.jsonl").write_text(json.dumps({"evidence": "Dogs bark.", "answer": "Dogs bark.", "label": 1}))
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Grounding").check()
    page.get_by_role("radio", name="Word overlap").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_have_text("Tick a data set, or upload one.")

    for name, outcome in {"bad.csv": "bad.csv has no evidence column", "good.jsonl": "word overlap Finished"}.items():
        page.get_by_label("Upload a file").set_input_files(tmp_path / name)
        expect(page.get_by_role("checkbox", name=name)).to_be_checked()
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_text(outcome)).to_be_visible()

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove bad.csv").click()
    expect(page.get_by_role("checkbox")).to_have_count(1)


def test_a_run_fills_in_live_outlasts_its_tab_and_can_be_cancelled_and_resumed(site, solver, page, expect, until):
    write_exam(site.questions / "parity.jsonl", 30)
    solver.hold()
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Exam Multiple").check()
    page.get_by_role("checkbox", name="Sample exam").uncheck()
    page.get_by_role("checkbox", name="parity").check()
    page.get_by_role("radio", name="The solver at").check()
    page.get_by_role("button", name="Start").click()
    solver.allow(3)
    expect(page.locator(".item .badge")).to_have_text(["Right", "Wrong", "Right"])
    expect(page.locator(".tile").first).to_contain_text("66.7%")

    page.goto("about:blank")
    solver.allow(2)
    page.goto(f"{site.url}/#/evaluate")
    expect(page.locator(".item")).to_have_count(5)

    page.get_by_role("button", name="Cancel").click()
    (job,) = site.app.state.bench._jobs.values()
    until(job.cancel.is_set)
    solver.allow()
    expect(page.get_by_text("These are 6 of the run's 30 items.")).to_be_visible()
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1–20 of 30")).to_be_visible()
    assert len(solver.asked) == 30

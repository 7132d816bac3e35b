import json

import pytest
from scripted_solver import write_exam

pytestmark = pytest.mark.slow


def test_the_bundled_sample_runs_on_the_checker(site, page, expect, fits_a_phone, accessibility_faults):
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_label("Rows to ask").fill("2")
    page.reload()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="checker (base) Finished")).to_be_visible()
    expect(page.locator(".item")).to_have_count(4)
    page.locator("summary").nth(1).click()
    expect(page.locator(".item .evidence mark").first).to_be_visible()
    expect(page.locator(".labels")).to_contain_text("only the first 2 rows")
    assert accessibility_faults() == []
    assert fits_a_phone()


def test_the_data_follows_the_server_and_an_item_opens_at_its_citation(site, page, expect):
    rows = 'evidence,answer,label\n"' + "Owls hunt.\n" * 40 + 'It rains. It costs $9.",It rains. It costs $5.,0\n'
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Grounding").check()
    page.get_by_role("radio", name="This server's checker").focus()
    site.post("/v1/benchmarks/grounding/uploads?name=rows.csv", content=rows).raise_for_status()
    expect(page.get_by_role("checkbox", name="rows.csv")).to_be_checked()
    expect(page.get_by_role("radio", name="This server's checker")).to_be_focused()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_text("checker (base) Finished")).to_be_visible()
    page.locator("summary").click()
    expect(page.locator(".reasons mark")).to_contain_text("5")
    assert page.locator(".evidence").evaluate("box => new Promise(requestAnimationFrame).then(() => box.scrollTop)") > 0


def test_the_default_benchmark_heeds_a_sheet_s_labels_and_its_own_negatives(site, page, expect, tmp_path):
    (tmp_path / "labelled.csv").write_text("evidence,answer,label\nDogs bark.,Dogs sing.,0\n")
    (tmp_path / "own.csv").write_text("evidence,answer,incorrect_answer\nDogs bark.,Dogs bark.,Owls knit.\n")
    (tmp_path / "short.csv").write_text("evidence,answer,incorrect_answer\nHi.,Hello!,Go away.\n")
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Word overlap").check()
    page.get_by_label("Upload a file").set_input_files([tmp_path / f"{n}.csv" for n in ("labelled", "short", "own")])
    expect(page.get_by_role("alert")).to_contain_text("Choose the Grounding benchmark")
    expect(page.get_by_role("checkbox", name="own.csv")).to_be_checked()
    expect(page.get_by_role("checkbox", name="short.csv")).to_be_visible()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_text("Owls knit.")).to_be_visible()

    page.get_by_label("Use a file's own wrong answers").uncheck()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_text("Any in the file were not used.")).to_be_visible()


def test_an_uploaded_file_is_run_or_explained(site, page, expect, tmp_path):
    (tmp_path / "bad.csv").write_text("answer,label\nYes.,1\n")
    (tmp_path / "good.jsonl").write_text(json.dumps({"evidence": "Dogs bark.", "answer": "Dogs bark.", "label": 1}))
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Grounding").check()
    page.get_by_role("radio", name="Word overlap").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_have_text("Tick a data set, or upload one.")

    upload = page.get_by_label("Upload a file")
    upload.focus()
    upload.set_input_files([tmp_path / "bad.csv", tmp_path / "good.jsonl"])
    expect(page.get_by_role("alert")).to_contain_text("bad.csv has no evidence column")
    expect(page.get_by_role("checkbox", name="good.jsonl")).to_be_checked()
    expect(upload).to_be_focused()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.locator(".tile strong").first).to_have_text("~100%")

    page.get_by_role("link", name="Runs").click()
    page.get_by_role("link", name="Evaluate").click()
    expect(page.get_by_text("word overlap Finished")).to_be_visible()
    page.get_by_role("button", name="Remove good.jsonl").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").press("Enter")
    expect(page.get_by_role("checkbox")).to_have_count(0)


def test_an_upload_keeps_the_columns_that_were_chosen_for_it(site, page, expect, tmp_path):
    (tmp_path / "sheet.csv").write_text("Source,Good,Bad\nDogs bark.,Dogs bark.,Owls knit.\n")
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Word overlap").check()
    page.get_by_label("Upload a file").set_input_files(tmp_path / "sheet.csv")
    for field, column in {"evidence": "Source", "answer": "Good", "incorrect_answer": "Bad"}.items():
        page.locator(f"dialog [name={field}]").select_option(column)
    expect(page.get_by_role("combobox", name="Label optional")).to_be_visible()
    page.get_by_role("button", name="Continue").press("Enter")
    expect(page.get_by_role("checkbox", name="sheet.csv")).to_be_checked()
    page.reload()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_text("Owls knit.")).to_be_visible()
    expect(page.locator(".labels")).to_contain_text("evidence from “Source”")

    page.get_by_role("checkbox", name="Sample answers").check()
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("have different columns")


def test_a_wrong_choice_of_column_is_corrected_in_the_same_dialog(site, page, expect, tmp_path):
    (tmp_path / "sheet.csv").write_text("evidence,answer,Topic,Review\nDogs bark.,Dogs bark.,pets,yes\n")
    page.goto(f"{site.url}/#/evaluate")
    page.get_by_role("radio", name="Grounding").check()
    page.get_by_label("Upload a file").set_input_files(tmp_path / "sheet.csv")
    for column, then in {"Topic": "not 'pets'", "Review": "label from “Review”"}.items():
        page.get_by_role("combobox", name="Label").select_option(column)
        page.get_by_role("button", name="Continue").press("Enter")
        expect(page.get_by_text(then)).to_be_visible()


def test_a_run_fills_in_live_outlasts_its_tab_and_can_be_cancelled_and_resumed(site, solver, page, expect):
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
    expect(page.get_by_text("These are 5 of the run's 30 items.")).to_be_visible()
    solver.allow()
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1–20 of 30")).to_be_visible()
    assert len(solver.asked) == 31  # The question that the solver hung on is asked again.


def test_a_stopped_run_follows_what_is_done_to_it_elsewhere(site, solver, page, expect):
    solver.hold()
    run = site.post("/v1/runs", json={"benchmark": "exam", "data_sets": ["bundled"], "system": "remote"}).json()["run"]
    site.post(f"/v1/runs/{run}/cancel").raise_for_status()
    page.goto(f"{site.url}/#/evaluate?run={run}")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    site.post(f"/v1/runs/{run}/resume").raise_for_status()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

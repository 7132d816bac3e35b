import pytest

pytestmark = pytest.mark.slow


def start(page, site, path):
    page.goto(f"{site.url}/#/audit")
    page.get_by_label("Choose a log").set_input_files(path)
    page.get_by_role("button", name="Start the audit").press("Enter")


def test_a_log_is_audited_and_browsed_worst_first(site, page, expect, tmp_path, fits_a_phone, accessibility_faults):
    log = tmp_path / "log.csv"
    log.write_text("answer,channel\nIt rains.,web\n")
    start(page, site, log)
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("log.csv has no evidence column (found: answer, channel). Add")
    assert accessibility_faults() == []

    log.write_text("answer,evidence,channel\nIt rains.,It rains.,web\n,Hi.,web\nIt costs **$5**.,It costs $9.,<b>app\n")
    start(page, site, log)
    expect(page.locator("summary .badge")).to_have_text(["Contradicted", "Empty", "Supported"])
    expect(page.locator(".tile").first).to_contain_text("~33%")
    page.get_by_label("Group by").select_option("channel")
    page.locator(".line", has_text="<b>app").click()
    page.reload()
    page.locator("summary").click()
    expect(page.locator(".answer strong mark")).to_contain_text("5")
    expect(page.locator(".quotes")).to_contain_text("It costs $9.")
    assert accessibility_faults() == []
    assert fits_a_phone()


def test_a_slow_audit_outlasts_its_page_and_is_cancelled_and_resumed(held, page, expect, tmp_path, until):
    site = held()
    (tmp_path / "log.csv").write_text(
        "answer,evidence\n" + "".join(f"Cats nap{'!' * n},Cats nap.\n" for n in range(30))
    )
    start(page, site, tmp_path / "log.csv")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    ((_, cancel),) = site.app.state.audits.jobs.running.values()
    until(cancel.is_set)
    site.model.allow()
    expect(page.get_by_text("Only the first 1 of 30 rows")).to_be_visible()
    page.get_by_role("button", name="Resume").press("Enter")
    expect(page.get_by_text("1–20 of 30")).to_be_visible()


def test_rows_with_no_answer_are_told_apart_and_the_grouping_survives_a_reload(site, page, expect, tmp_path):
    (tmp_path / "log.jsonl").write_text('{"question": "Dogs?", "answer": "", "evidence": "Hi.", "app": "web"}\n{oops\n')
    start(page, site, tmp_path / "log.jsonl")
    page.get_by_label("Group by").select_option("app")
    page.reload()
    expect(page.get_by_label("Group by")).to_have_value("app")
    expect(page.locator("summary", has_text="Empty")).to_contain_text("Dogs?")
    expect(page.locator("summary", has_text="Error")).to_contain_text("is not valid JSON")


def test_columns_that_are_not_recognised_are_chosen(site, page, expect, tmp_path, accessibility_faults):
    rows = b"Asked,Bot said,Rule=book\nHow much?,It costs **$5**.,It costs $9.\n"
    start(page, site, {"name": "log 09:30.csv", "mimeType": "text/csv", "buffer": rows})

    def choose(field, column):
        page.get_by_role("dialog").get_by_role("combobox", name=field).select_option(column)

    for field in ("Answer", "Evidence"):
        choose(field, "Bot said")
    page.get_by_role("button", name="Continue").press("Enter")
    expect(page.locator("select:invalid")).to_have_count(2)
    assert accessibility_faults() == []
    choose("Evidence", "Rule=book")
    choose("Question", "Asked")
    page.get_by_role("button", name="Continue").press("Enter")
    page.locator("summary", has_text="Contradicted").click()
    expect(page.locator(".heading")).to_contain_text("answer from “Bot said”")
    expect(page.locator(".item")).to_contain_text("How much?")
    expect(page.locator(".reasons")).not_to_contain_text("*")


def test_the_reader_s_place_survives_a_reload_and_back(site, page, expect, tmp_path):
    (tmp_path / "log.csv").write_text("answer,evidence,app\n" + ",Hi.,web\n" * 50)
    page.set_viewport_size({"width": 1000, "height": 500})
    start(page, site, tmp_path / "log.csv")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("summary", has_text="Row 21")).to_be_in_viewport()
    page.get_by_text("21–40 of 50").scroll_into_view_if_needed()
    page.wait_for_function("() => history.state?.top === scrollY")
    page.reload()
    expect(page.get_by_text("21–40 of 50")).to_be_in_viewport()
    page.goto(f"{site.url}/#/check")
    expect(page.get_by_role("heading", name="Check an answer")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("21–40 of 50")).to_be_in_viewport()


def test_the_report_is_grouped_as_the_page_is_and_back_skips_a_deleted_audit(site, page, expect, tmp_path):
    (tmp_path / "log.csv").write_text("answer,evidence,status\nIt rains.,It rains.,1\n")
    start(page, site, tmp_path / "log.csv")
    page.get_by_label("Group by").select_option("status")
    expect(page.locator(".line .name")).to_have_text("1")
    with page.expect_download() as report:
        page.get_by_role("button", name="Export report").click()
    assert "by status" in report.value.path().read_text().lower()

    page.get_by_role("button", name="Delete").press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Delete").press("Enter")
    expect(page.get_by_text("No audits yet")).to_be_visible()
    page.go_back()
    assert page.url.endswith("#/audit")


def test_an_open_row_stays_open_when_the_knowledge_base_outdates_its_audit(site, page, expect, tmp_path):
    site.post("/v1/kb/add", json={"facts": ["It rains."]}).raise_for_status()
    (tmp_path / "log.csv").write_text("question,answer\nWet?,It rains.\n")
    page.goto(f"{site.url}/#/audit")
    page.get_by_label("Use the knowledge base").check()
    start(page, site, tmp_path / "log.csv")
    page.locator("summary").click()
    site.post("/v1/kb/add", json={"facts": ["Owls hunt."]}).raise_for_status()
    expect(page.get_by_text("The knowledge base has changed")).to_be_visible()
    expect(page.locator(".quotes")).to_be_visible()
    page.get_by_role("link", name="All audits").click()
    expect(page.locator(".badge")).to_have_text("Out of date")


def test_a_log_that_changed_after_it_was_chosen_is_not_blamed_on_the_server(site, page, expect, tmp_path, hold):
    log, control = tmp_path / "log.csv", page.get_by_role("button", name="Start the audit")
    log.write_text("answer,evidence\n")
    page.goto(f"{site.url}/#/audit")
    page.get_by_label("Choose a log").set_input_files(log)
    expect(page.get_by_text("log.csv")).to_be_visible()
    log.unlink()
    control.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose it again")

    hold("**/audits?*")
    control.press("Enter")
    page.get_by_role("button", name="Stop waiting").press("Enter")
    expect(control).to_be_focused()


def test_several_dropped_logs_are_refused_and_not_cut_to_one(site, page, expect):
    page.goto(f"{site.url}/#/audit")
    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); "
        "for (const name of ['a.csv', 'b.csv']) data.items.add(new File(['a'], name)); return data; }"
    )
    page.locator("form .card").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_role("alert")).to_have_text("Drop one file at a time.")

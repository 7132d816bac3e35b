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
    expect(page.get_by_role("alert")).to_contain_text("log.csv has no evidence column (found: answer, channel). Add")
    assert accessibility_faults() == []

    log.write_text("answer,evidence,channel\nIt rains.,It rains.,web\n,Hi.,web\nIt costs **$5**.,It costs $9.,<b>app\n")
    start(page, site, log)
    expect(page.locator("summary .badge")).to_have_text(["Contradicted", "Empty", "Supported"])
    expect(page.locator(".tile").first).to_contain_text("33.3%")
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
    ((_, cancel),) = site.app.state.audits._running.values()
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

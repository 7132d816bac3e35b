import json

import pytest

from factrail.evaluation.runner import evaluate

pytestmark = pytest.mark.slow


@pytest.fixture
def labelled(tmp_path, markup):
    """In two sets. Word overlap passes all 60 answers, and so misses every third."""
    answer = f"😀 {markup} is 9"
    rows = [
        {"set": markup if n < 12 else "rest", "evidence": answer, "answer": answer, "label": int(n % 3 > 0)}
        | {"group": n, "spans": [] if n % 3 else [[len(answer) - 1, len(answer)]]}
        for n in range(60)
    ]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "rows.jsonl"


def test_hans_is_a_heat_map_whose_cells_lead_to_their_failing_items(site, page, expect, data, fits_a_phone):
    page.goto(f"{site.url}/#/runs")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    report = evaluate("hans", data / "hans/heuristics_evaluation_set.txt", predictions=data / "hans/bert_preds.txt")
    page.get_by_role("link", name="bert_preds.txt").click()
    expect(page.locator(".cell")).to_have_count(30)
    expect(page.get_by_text("1–20 of 30,000")).to_be_visible()

    accuracy = report.breakdowns["subcase"]["sn_NP/Z"].metrics["accuracy"].value
    page.get_by_role("button", name=f"{accuracy:.1%} of 1,000 NP/Z").click()
    page.reload()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text(f"21–40 of {round(1000 * (1 - accuracy))}")).to_be_visible()
    expect(page.locator(".card:focus summary").first).to_be_in_viewport()
    assert fits_a_phone()


def test_mquake_is_broken_down_by_hops_and_shows_its_chains(site, page, expect, data, fits_a_phone):
    evaluate("mquake", data / "mquake/MQuAKE-CF-3k.json", num_samples=3, edited=1, probes=False)
    page.goto(f"{site.url}/#/runs/latest")
    expect(page.get_by_role("button", name="hops")).to_have_count(3)
    page.locator("summary").first.click()
    expect(page.locator(".chain")).to_have_count(3)
    assert fits_a_phone()


@pytest.mark.parametrize("where", ["served", "exported"])
def test_a_run_s_page_works_the_same_from_a_file(site, page, expect, labelled, markup, tmp_path, where):
    evaluate("grounding", labelled, system="overlap")
    page.goto(f"{site.url}/#/runs/latest")
    if where == "exported":
        with page.expect_download() as download:
            page.get_by_role("button", name="Export").click()
        download.value.save_as(tmp_path / "run.html")
        page.context.set_offline(True)
        page.goto((tmp_path / "run.html").as_uri())

    expect(page.get_by_text("0.0% of true answers are blocked and 100.0% of false ones pass")).to_be_visible()
    for outcome, shown in {"right": "1–20 of 40", "false_block": "No such items", "miss": "20 items"}.items():
        page.get_by_label("Outcome").select_option(outcome)
        expect(page.get_by_text(shown, exact=True)).to_be_visible()
    page.locator(".line", has_text=markup).click()
    expect(page.locator(".item")).to_have_count(4)
    page.locator("summary").first.click()
    expect(page.locator(".item mark")).to_have_text("9")
    expect(page.locator(".item mark")).to_have_css("font-weight", "600")
    assert page.locator("#injected").count() == 0


def test_a_run_shows_its_own_settings_and_each_bar_its_own_items(site, page, expect, labelled, accessibility_faults):
    evaluate("grounding", labelled, system="overlap", num_samples=30, seed=3)
    evaluate("grounding", labelled, system="overlap", threshold=0.83)
    page.goto(f"{site.url}/#/runs")
    expect(page.locator(".labels span")).to_contain_text(
        ["threshold 0.83", "data version", "threshold 0.5", "a sample of up to 30", "seed 3"]
    )
    assert accessibility_faults() == []
    page.set_viewport_size({"width": 770, "height": 700})
    assert page.locator(".what").first.bounding_box()["width"] > 300

    page.get_by_role("link", name="word overlap").first.click()
    expect(page.get_by_text("At 0.83, where this run decided")).to_be_visible()
    page.get_by_label("Metric by set").select_option("false_block_rate")
    expect(page.locator(".line strong, .line small")).to_have_text(["~0%", "of 8", "0.0%", "of 32"])
    assert accessibility_faults() == []
    page.locator(".line", has_text="rest").click()
    expect(page.get_by_text("No such items")).to_be_visible()
    page.get_by_label("Metric by set").select_option("recall")
    page.locator(".line", has_text="rest").click()
    expect(page.locator(".item")).to_have_count(16)


def test_two_runs_are_compared_and_one_is_deleted(site, page, expect, labelled, fits_a_phone, accessibility_faults):
    first = evaluate("grounding", labelled, system="overlap").run.id
    scores = iter([0.0] * 59)  # The last item, which a block would have got wrong too, ends in an error.
    second = evaluate("grounding", labelled, system=lambda answer, evidence: next(scores)).run.id
    page.goto(f"{site.url}/#/runs")
    page.get_by_label(f"Compare {first}").check()
    page.get_by_role("button", name="Compare two").click()
    expect(page.get_by_text("Tick two runs")).to_be_visible()
    assert fits_a_phone()
    page.get_by_label(f"Compare {second}").check()
    page.get_by_role("button", name="Compare two").click()

    expect(page.get_by_role("heading", name="20 fixed, 40 broken")).to_be_visible()
    expect(page.get_by_text("count as wrong: 0 of the first run and 1 of the second")).to_be_visible()
    expect(page.locator(".tile", has_text="False-block rate")).to_contain_text("Worse")
    expect(page.locator(".tile", has_text="Recall")).to_contain_text("Better")
    page.locator(".line", has_text="rest").click()
    expect(page.get_by_text("1–20 of 32")).to_be_visible()
    assert accessibility_faults() == []
    assert fits_a_phone()

    page.get_by_role("link", name="word overlap").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").press("Enter")
    expect(page.locator(".history > li")).to_have_count(1)
    expect(page.get_by_role("button", name="Untick 1 run")).to_be_visible()
    page.goto(f"{site.url}/#/runs/{first}")
    expect(page.get_by_role("alert")).to_contain_text("There is no run")


def test_ticks_and_filters_survive_back_and_reload(site, page, expect, labelled):
    runs = [evaluate("grounding", labelled, system="overlap", seed=seed).run.id for seed in (1, 2)]
    page.set_viewport_size({"width": 340, "height": 400})
    page.goto(f"{site.url}/#/runs?offset=25&picked=deleted")
    compare = page.get_by_role("button", name="Compare two")
    compare.click()
    expect(page.get_by_text("Tick two runs")).to_be_in_viewport()
    for run in runs:
        page.get_by_label(f"Compare {run}").check()
        expect(compare).to_be_in_viewport()
    expect(page.get_by_text("Tick two runs")).to_be_hidden()

    compare.click()
    page.get_by_label("Change", exact=True).select_option("fixed")
    page.reload()
    expect(page.get_by_label("Change", exact=True)).to_have_value("fixed")
    page.go_back()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)

    link = page.get_by_role("link", name="word overlap").last
    link.press("Enter")
    expect(page).to_have_title(f"{runs[0]} · Runs · factrail")
    page.go_back()
    expect(link).to_be_focused()


def test_a_tick_on_another_page_of_the_list_counts_and_can_be_removed(site, page, expect, tmp_path):
    (tmp_path / "a.csv").write_text("evidence,answer,label\nDogs bark loudly.,Dogs bark softly.,0\n")
    runs = [evaluate("grounding", tmp_path / "a.csv", system="overlap", threshold=n / 27).run.id for n in range(1, 27)]
    page.goto(f"{site.url}/#/runs?offset=25&picked={runs[-1]}")
    page.get_by_label(f"Compare {runs[0]}").check()
    page.keyboard.press("Enter")
    page.locator("summary").click()
    expect(page.locator(".item h3")).to_have_text(["First run", "Second run"])

    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".history code")).to_have_text([runs[0]])
    page.get_by_role("button", name="Untick 2 runs").click()
    expect(page.get_by_role("checkbox")).not_to_be_checked()
    page.get_by_role("button", name="Previous").click()
    expect(page.get_by_role("checkbox")).to_have_count(25)
    page.get_by_role("button", name="Compare two").focus()
    expect(page.get_by_role("checkbox").first).to_be_in_viewport()


def test_a_comparison_goes_out_of_date_when_a_run_goes_on(site, solver, page, expect):
    def start(system):
        return site.post("/v1/runs", json={"benchmark": "exam", "data_sets": ["bundled"], "system": system}).json()

    solver.hold()
    first, second = start("random")["run"], start("remote")["run"]
    solver.allow(1)
    page.goto(f"{site.url}/#/runs")
    expect(page.get_by_text("1 of 16 items")).to_be_visible()
    expect(page.get_by_text("Finished")).to_be_visible()
    page.goto(f"{site.url}/#/runs/{first}/{second}")
    expect(page.get_by_text("over 1 shared item")).to_be_visible()
    solver.allow()
    expect(page.get_by_text("Out of date")).to_be_visible()
    page.get_by_role("button", name="Compare again").click()
    expect(page.get_by_text("over 1 shared item.")).to_have_count(0)


def test_a_run_that_arrives_after_it_was_left_spares_the_address(site, page, expect, labelled, hold):
    run = evaluate("grounding", labelled, system="overlap").run.id
    held = hold(f"**/v1/runs/{run}")
    page.goto(f"{site.url}/#/runs/{run}")
    expect(page.get_by_text("Loading the run")).to_be_visible()
    page.goto(f"{site.url}/#/check?outcome=mine")
    with page.expect_response("**/items?*"):
        held[0].continue_()
    assert page.url.endswith("#/check?outcome=mine")


def test_a_comparison_with_the_latest_run_keeps_to_that_run(site, page, expect, labelled):
    first = evaluate("grounding", labelled, system="overlap").run.id
    evaluate("grounding", labelled, system=lambda answer, evidence: 0.0)
    page.goto(f"{site.url}/#/runs/{first}/latest")
    expect(page.get_by_text("1–20 of 40")).to_be_visible()
    evaluate("grounding", labelled, system="overlap")
    page.get_by_label("Change", exact=True).select_option("fixed")
    expect(page.get_by_text("20 items", exact=True)).to_be_visible()
    expect(page.get_by_text("Out of date")).to_be_visible()

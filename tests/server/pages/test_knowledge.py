import pytest

pytestmark = pytest.mark.slow


@pytest.fixture
def open_with(site, page, expect):
    def open_page(*facts):
        site.post("/v1/kb/add", json={"facts": facts, "find_conflicts": False}).raise_for_status()
        page.goto(f"{site.url}/#/knowledge")
        expect(page.locator(".changes > li")).to_have_count(1)
        expect(page.locator("[aria-busy]")).to_have_count(0)

    return open_page


def current(site):
    return [fact["text"] for fact in site.get("/v1/kb/facts").json()["facts"]]


def test_the_chain_follows_a_correction_a_retraction_and_an_undo(
    site, page, expect, fits_a_phone, accessibility_faults
):
    hops = page.locator(".chain strong")
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_role("button", name="add a small sample").click()
    expect(hops).to_have_text(["Nordvik Marine", "Amara Okoye", "Oslo"])

    page.get_by_role("button", name="Correct: Amara Okoye lives").press("Enter")
    page.keyboard.type("Amara Okoye lives in Narvik.")
    page.keyboard.press("Enter")
    expect(hops.last).to_have_text("Narvik Correction")
    expect(page.locator(".facts > li").nth(6)).to_contain_text("Corrected. It said: Amara Okoye lives in Oslo.")
    assert accessibility_faults() == []

    page.get_by_role("button", name="Retract: Amara Okoye lives").press("Enter")
    expect(page.locator(".chain .missing")).to_contain_text("Amara Okoye")
    page.get_by_role("button", name="Undo change 3").press("Enter")
    expect(page.locator(".reply")).to_have_text("Narvik")
    expect(page.locator(".changes > li").nth(1).locator(".badge")).to_have_text("Undone")
    expect(page.get_by_role("button", name="Undo change 3")).to_have_count(0)

    page.get_by_role("textbox", name="Question").fill("Who owns Tessel Freight?")
    expect(page.get_by_text("This answers the earlier question")).to_be_visible()
    assert fits_a_phone()


def test_facts_and_changes_are_found_by_parts_of_words_and_a_batch_s_undo_asks(site, page, expect, open_with, markup):
    open_with(*(f"Crate {n} is full." for n in range(120)), f"Ottersen likes {markup}.")
    page.get_by_role("searchbox", name="Search the facts").fill("CRAT")
    expect(page.get_by_text("1–15 of 120")).to_be_visible()
    page.get_by_role("searchbox", name="Search the history").fill("crate 119")
    expect(page.locator(".changes ins")).to_have_text(["Crate 119 is full."])
    page.get_by_role("searchbox", name="Search the facts").fill("otte")
    expect(page.locator(".facts .text")).to_have_text([f"Ottersen likes {markup}."])
    assert page.locator("#injected").count() == 0

    page.get_by_role("button", name="History: Ottersen").click()
    expect(page.locator(".changes ins")).to_have_text([f"Ottersen likes {markup}."])
    page.get_by_role("button", name="Undo all of change 1").click()
    expect(page.get_by_role("dialog")).to_contain_text("takes out 121")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert site.get("/v1/kb/facts").json()["count"] == 121


def test_a_slow_double_click_acts_once(site, page, expect, open_with, slow_double_click):
    open_with("Ants dig.", "Bees hum.", "Cats nap.")
    slow_double_click(page.get_by_role("button", name="Retract: Ants"), expect(page.locator(".changed")).to_be_visible)
    assert current(site) == ["Bees hum.", "Cats nap."]
    undo, redo = (page.get_by_role("button", name=name) for name in ("Undo change 2", "Redo change 3"))
    slow_double_click(undo, expect(redo).to_be_visible)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert current(site) == ["Ants dig.", "Bees hum.", "Cats nap."]


def test_typing_survives_a_slow_add_a_failure_another_save_and_a_reload(site, page, expect, open_with, hold):
    open_with("Ants dig.", "Bees hum.")
    box, bees = page.get_by_label("New facts"), page.get_by_label("The correction of: Bees")
    page.get_by_role("button", name="Correct: Bees").press("Enter")
    bees.fill("Bees dance.")
    page.get_by_role("button", name="Correct: Ants").press("Enter")
    page.keyboard.type("Ants march.\n")
    expect(page.get_by_text("It said: Ants dig.")).to_be_visible()

    held = hold("**/kb/add")
    box.fill("1. Cats nap.\n• Dogs bark.\n-5 degrees is cold.")
    page.get_by_role("button", name="Add", exact=True).press("Enter")
    expect(page.get_by_text("Waiting for the server")).to_be_visible()
    held.pop().fulfill(status=502, content_type="text/html", body="<h1>Bad gateway</h1>")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached just now")
    page.get_by_role("button", name="Add", exact=True).press("Enter")
    box.press("Control+End")
    page.keyboard.type("\nEels sw")
    held.pop().continue_()
    expect(box).to_have_value("Eels sw")
    assert current(site) == ["Bees hum.", "Ants march.", "Cats nap.", "Dogs bark.", "-5 degrees is cold."]

    page.reload()
    expect(box).to_have_value("Eels sw")
    expect(bees).to_have_value("Bees dance.")


def test_each_line_of_a_correction_is_previewed_and_does_what_its_preview_showed(site, page, expect, open_with):
    open_with("Ada lives in Oslo.", "Acme owns Tern.", "Acme owns Skarv.")
    facts = site.get("/v1/kb/facts").json()["facts"]

    def decide(route):
        """Stands in for the model that finds what a correction replaces."""
        asked = route.request.post_data_json
        if "replaces" in asked:
            route.continue_()
        elif "Acme" in asked["fact"]:
            route.fulfill(status=409, json={"error": "Several.", "code": "conflict", "candidates": facts[1:]})
        else:
            route.continue_(post_data=asked | {"replaces": [1]})

    page.route("**/kb/edit", decide)
    page.get_by_label("New facts").fill("- Ada lives in Bonn.\n- Acme owns Puffin.")
    page.get_by_role("button", name="Preview as a correction").click()
    expect(page.locator(".preview del")).to_have_text("Ada lives in Oslo.")
    page.get_by_role("checkbox", name="Acme owns Skarv.").check()
    assert len(site.get("/v1/kb/history").json()["changes"]) == 1
    page.get_by_role("button", name="Replace: Ada lives in Bonn.").press("Enter")
    expect(page.locator(".preview")).to_have_count(1)
    page.get_by_role("button", name="Apply: Acme owns Puffin.").press("Enter")
    expect(page.get_by_label("New facts")).to_have_value("")
    assert current(site) == ["Acme owns Tern.", "Ada lives in Bonn.", "Acme owns Puffin."]


def test_a_document_is_added_replaced_after_a_preview_and_followed_from_outside(site, page, expect):
    def upload(text):
        page.get_by_label("Upload documents").set_input_files({"name": "a.md", "mimeType": "a/b", "buffer": text})

    page.goto(f"{site.url}/#/knowledge")
    upload(b"Staff get 25 days of leave.")
    expect(page.locator(".sources > li")).to_contain_text("a.md 1 fact")
    upload(b"Staff get 30 days of leave.")
    expect(page.get_by_role("dialog").locator("del")).to_contain_text("25 days")
    page.get_by_role("button", name="Replace").press("Enter")
    expect(page.locator(".facts > li")).to_contain_text(["Staff get 30 days of leave. a.md, line 1"])

    site.post("/v1/kb/retract", json={"source": "a.md"}).raise_for_status()
    expect(page.get_by_text("The knowledge base is empty")).to_be_visible()


def test_conflicts_are_listed_across_a_failure_and_settled(site, page, expect, open_with, accessibility_faults):
    open_with("Ada lives in Oslo.", "Ada lives in Bonn.", "Cats nap.")
    oslo, bonn, _ = site.get("/v1/kb/facts").json()["facts"]
    found = {"conflicts": [{"fact": bonn, "other": oslo, "score": 0.9}], "compared": 2, "count": 3, "next": 2}
    replies = [{"json": found}, {"status": 429}, {"json": found | {"compared": 1, "next": None}}]
    page.route("**/kb/conflicts?*", lambda route: route.fulfill(**replies.pop(0)))
    page.get_by_role("button", name="Look for conflicts").click()
    expect(page.get_by_text("Stopped, having compared 2 of 3 facts.")).to_be_visible()
    page.get_by_role("button", name="Go on").press("Enter")
    expect(page.get_by_text("1 conflict found in 3 facts.")).to_be_visible()
    assert accessibility_faults() == []

    page.get_by_role("button", name="Retract from the conflict: Ada lives in Oslo.").press("Enter")
    expect(page.locator(".conflicts > li")).to_have_count(0)
    expect(page.get_by_text("The history can undo it.")).to_contain_text("Retracted: Ada lives in Oslo.")
    page.get_by_role("button", name="Undo change 2").press("Enter")
    expect(page.get_by_text("The facts have changed since this search.")).to_be_visible()


@pytest.mark.parametrize("control", ["Retract", "Retract from the conflict"])
def test_a_retraction_shows_the_copies_that_would_go_with_it_and_asks(site, page, expect, open_with, control):
    open_with("Ada lives in Oslo.", "Ada lives in Bonn.")
    site.post("/v1/kb/add", json={"facts": ["Ada lives in Oslo."], "source": "staff", "find_conflicts": False})
    page.reload()
    page.get_by_role("button", name="Look for conflicts").click()
    expect(page.get_by_text("found in 3 facts.")).to_be_visible()
    retract, dialog = (
        page.get_by_role("button", name=f"{control}: Ada lives in Oslo.").first,
        page.get_by_role("dialog"),
    )

    retract.press("Enter")
    expect(dialog.locator("del, ins")).to_have_text(["Ada lives in Oslo.", "Ada lives in Oslo. staff"])
    dialog.get_by_role("button", name="Cancel").press("Enter")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert len(current(site)) == 3

    retract.press("Enter")
    dialog.get_by_role("button", name="Retract all").press("Enter")
    expect(page.get_by_text("Retracted, with 1 other").first).to_be_visible()
    assert current(site) == ["Ada lives in Bonn."]


def test_conflicts_outlast_their_page_and_go_out_of_date_while_it_is_closed(site, page, expect, open_with):
    open_with("Ada lives in Oslo.", "Ada lives in Bonn.")
    stale = page.get_by_text("The facts have changed since this search.")
    page.get_by_role("button", name="Look for conflicts").click()
    expect(page.get_by_text("1 conflict found in 2 facts.")).to_be_visible()
    page.reload()
    expect(page.locator(".conflicts .side")).to_have_count(2)
    expect(page.locator(".facts > li")).to_have_count(2)
    expect(stale).to_have_count(0)

    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()
    site.post("/v1/kb/retract", json={"ids": [1]}).raise_for_status()
    page.go_back()
    expect(stale).to_be_visible()
    expect(page.locator(".conflicts .side")).to_have_count(2)


def test_a_question_with_no_answer_says_so_once(site, page, expect):
    site.post("/v1/kb/add", json={"facts": ["Dogs travel free."]})
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_role("textbox", name="Question").fill("Who runs Kestrel Labs?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The facts do not say.")).to_have_count(1)


def test_showing_a_source_lists_its_facts_whatever_was_searched_for(site, page, expect):
    site.post("/v1/kb/add", json={"facts": ["Dogs travel free."], "source": "ferry"})
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_role("searchbox", name="Search the facts").fill("Bergen")
    expect(page.get_by_text("No fact matches")).to_be_visible()
    page.get_by_role("button", name="Show: ferry").click()
    expect(page.locator(".facts")).to_contain_text("Dogs travel free.")


def test_a_long_fact_is_whole_while_it_is_corrected(page, open_with):
    page.set_viewport_size({"width": 340, "height": 700})
    open_with("The tenant shall keep the plot tidy and free of weeds throughout the growing season.")
    page.get_by_role("button", name="Correct: The tenant").press("Enter")
    box = page.get_by_label("The correction of")
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight")


def test_a_repeated_fact_is_not_added_and_a_remark_goes_with_the_next_change(site, page, expect, open_with):
    open_with("Ants dig.", "Bees hum.")
    page.get_by_label("New facts").fill("Ants dig.")
    page.get_by_role("button", name="Add", exact=True).press("Enter")
    expect(page.get_by_text("the knowledge base already says this")).to_be_visible()
    page.get_by_role("button", name="Retract: Ants").press("Enter")
    expect(page.get_by_text("the knowledge base already says this")).to_have_count(0)
    assert current(site) == ["Bees hum."]


def test_the_answer_and_the_place_among_the_facts_survive_a_reload(site, page, expect, open_with):
    open_with("Ada lives in Oslo.")
    crates = {"facts": [f"Crate {n} is full." for n in range(20)], "source": "depot", "find_conflicts": False}
    site.post("/v1/kb/add", json=crates).raise_for_status()
    page.get_by_role("textbox", name="Question").fill("Where does Ada live?")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Show: depot").click()
    expect(page.get_by_text("1–15 of 20")).to_be_visible()
    page.get_by_role("button", name="Next").press("Enter")
    page.reload()
    expect(page.get_by_text("16–20 of 20")).to_be_visible()
    expect(page.locator(".reply")).to_have_text("Oslo")


def test_the_page_loads_again_when_the_server_is_back(page, expect, open_with):
    open_with("Ants dig.", "Bees hum.")
    page.context.set_offline(True)
    page.get_by_role("searchbox", name="Search the facts").fill("ants")
    expect(page.get_by_role("alert")).to_have_count(2)
    page.context.set_offline(False)
    expect(page.locator(".facts .text")).to_have_text(["Ants dig."])


def test_a_long_preview_opens_at_its_question_and_an_upload_s_outcome_is_in_view(site, page, expect):
    def upload(word):
        text = "".join(f"Crate {n} is {word}.\n\n" for n in range(6)).encode()
        page.get_by_label("Upload documents").set_input_files({"name": "a.md", "mimeType": "a/b", "buffer": text})

    page.set_viewport_size({"width": 340, "height": 300})
    page.goto(f"{site.url}/#/knowledge")
    upload("full")
    expect(page.get_by_text("a.md: 6 facts added.")).to_be_in_viewport()
    upload("empty")
    expect(page.get_by_role("heading", name="Replace the earlier a.md?")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Replace", exact=True)).to_be_in_viewport()

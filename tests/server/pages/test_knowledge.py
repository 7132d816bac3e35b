import pytest

pytestmark = pytest.mark.slow


def test_the_chain_follows_a_correction_a_retraction_and_an_undo(site, page, expect, fits_a_phone):
    hops = page.locator(".chain strong")
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_role("button", name="add a small sample").click()
    expect(hops).to_have_text(["Nordvik Marine", "Amara Okoye", "Oslo"])

    page.get_by_role("button", name="Correct: Amara Okoye lives").click()
    page.keyboard.type("Amara Okoye lives in Narvik.")
    page.keyboard.press("Enter")
    expect(hops.last).to_have_text("Narvik Correction")
    expect(page.locator(".changes del")).to_have_text("Amara Okoye lives in Oslo.")

    page.get_by_role("button", name="Retract: Amara Okoye lives").click()
    expect(page.locator(".reply")).to_have_text("The facts do not say.")
    expect(page.locator(".chain .missing")).to_contain_text("Amara Okoye")
    page.get_by_role("button", name="Undo change 3").click()
    expect(page.locator(".reply")).to_have_text("Narvik")

    page.get_by_role("button", name="History: Tomas Reyl lives").click()
    expect(page.locator(".changes > li")).to_have_count(1)
    assert fits_a_phone()


def test_facts_are_added_paged_and_searched(site, page, expect, markup):
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_label("New facts").fill(
        "\n".join([*(f"Crate {n} is full." for n in range(20)), "", f"Otters like {markup}."])
    )
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("21 facts added")).to_be_visible()
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".facts .text")).to_have_text([f"Otters like {markup}."])

    page.get_by_role("searchbox").fill("crate 7")
    page.keyboard.press("Enter")
    expect(page.locator(".facts .text").first).to_have_text("Crate 7 is full.")
    assert page.locator("#injected").count() == 0


def test_an_ambiguous_correction_asks_which_fact_it_supersedes(site, page, expect):
    site.post("/v1/kb/add", json={"facts": ["Acme owns Tern.", "Acme owns Skarv."]}).raise_for_status()
    page.goto(f"{site.url}/#/knowledge")
    page.get_by_label("New facts").fill("Acme owns Puffin.")
    page.get_by_role("button", name="Add as a correction").click()
    page.get_by_role("button", name="Acme owns Skarv.", exact=True).click()
    expect(page.locator(".facts .text")).to_have_text(["Acme owns Tern.", "Acme owns Puffin. Correction"])

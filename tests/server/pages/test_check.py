import pytest

pytestmark = pytest.mark.slow


def check(page, answer, evidence):
    page.get_by_role("textbox", name="Answer").fill(answer)
    page.get_by_role("textbox", name="Evidence").fill(evidence)
    page.keyboard.press("Control+Enter")


def test_claims_are_marked_and_cited_in_place_after_emoji(site, page, expect, markup, fits_a_phone):
    page.goto(site.url)
    expect(page.get_by_text("No verdict yet")).to_be_visible()
    evidence = f"👩‍⚕️ 😀 Notes {markup}\n\nHer pulse was 104. She sleeps well."
    check(page, "😀😀 She sleeps well. Her pulse was 140.", evidence)

    expect(page.get_by_role("heading", name="The answer fails")).to_be_visible()
    expect(page.locator(".claim .badge")).to_have_text(["Supported", "Contradicted"])
    expect(page.locator(".answer mark")).to_have_text("140")
    expect(page.locator(".evidence mark").first).to_have_text("Her pulse was 104.")
    assert page.locator(".evidence").text_content() == evidence
    assert page.locator("#injected").count() == 0

    page.get_by_role("button", name="She sleeps well").press("Enter")
    expect(page.locator(".evidence mark").last).to_have_text("She sleeps well.")
    expect(page.get_by_role("button", pressed=True)).to_be_focused()
    assert fits_a_phone()


def test_the_slider_decides_as_the_library_does_with_no_request(site, page, expect, checker):
    page.goto(site.url)
    page.get_by_role("button", name="Swapped roles").click()
    expect(page.locator(".claim")).to_have_count(2)
    answer, *evidence = (area.input_value() for area in page.locator("textarea").all())
    verdict, requests, seen = checker.check(answer, evidence), [], set()
    page.on("request", lambda request: requests.append(request.url))

    for threshold in (0.01, 0.5, 1):
        page.get_by_role("slider").fill(str(threshold))
        decided = verdict.at_threshold(threshold)
        expect(page.locator(".claim .badge")).to_have_text([claim.status.title() for claim in decided.claims])
        expect(page.locator(".answer mark")).to_have_text(
            [flag.text for claim in decided.claims for flag in claim.flags]
        )
        expect(page.locator(".decision h2")).to_have_text("The answer passes" if decided else "The answer fails")
        seen.add(tuple(claim.status for claim in decided.claims))
    assert (len(seen), requests) == (3, [])


def test_the_knowledge_base_can_be_the_evidence(site, page, expect):
    site.post("/v1/kb/add", json={"facts": ["The depot is in Leiden."], "source": "handbook"}).raise_for_status()
    page.goto(site.url)
    page.get_by_role("textbox", name="Answer").fill("The depot is in Leiden.")
    page.get_by_label("Use the knowledge base").check()
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".quotes")).to_contain_text("The depot is in Leiden.handbook")


def test_a_failure_is_shown_in_place_of_the_verdict_and_can_be_tried_again(site, page, expect):
    page.goto(site.url)
    check(page, "Hello!", "")
    expect(page.get_by_text("It makes no claim to check.")).to_be_visible()

    page.context.set_offline(True)
    check(page, "It rains.", "It rains.")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    expect(page.locator(".decision")).to_have_count(0)
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("1 of 1 claim supported.")).to_be_visible()


def test_the_key_is_asked_for_until_it_is_right_and_then_kept(serve, solver, page, expect):
    page.goto(f"{serve(api_key='s3cret', solver_url=solver.url).url}/#/knowledge")
    page.get_by_label("API key").last.fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That key is wrong.")).to_be_visible()
    page.get_by_label("API key").last.fill("s3cret")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The base is empty")).to_be_visible()

    page.reload()
    expect(page.get_by_text("No changes yet")).to_be_visible()

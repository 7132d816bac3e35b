import json

import pytest
from pdf_files import lines, pdf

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
    expect(page.locator(".evidence mark")).to_have_text("Her pulse was 104.")
    assert page.locator(".evidence").text_content() == evidence
    assert page.locator("#injected").count() == 0

    page.get_by_role("button", name="Supported: 😀😀 She sleeps well").press("Enter")
    expect(page.locator(".citations")).to_contain_text("She sleeps well.")
    expect(page.locator(".answer").get_by_role("button", pressed=True)).to_be_focused()
    assert fits_a_phone()


def test_the_slider_decides_as_the_library_does_with_no_request(site, page, expect, checker):
    page.goto(site.url)
    page.get_by_role("button", name="Swapped roles").click()
    expect(page.locator(".claim")).to_have_count(2)
    answer, *evidence = (area.input_value() for area in page.locator("textarea").all())
    verdict, requests, seen = checker.check(answer, evidence), [], set()
    page.on("request", lambda request: requests.append(request.url))

    for threshold in (0.01, 0.5, 1):
        page.get_by_role("slider", name="Threshold").fill(str(threshold))
        decided = verdict.at_threshold(threshold)
        expect(page.locator(".claim .badge")).to_have_text([claim.status.title() for claim in decided.claims])
        expect(page.locator(".answer mark")).to_have_text(
            [flag.text for claim in decided.claims for flag in claim.flags]
        )
        expect(page.locator(".decision h2")).to_have_text("The answer passes" if decided else "The answer fails")
        seen.add(tuple(claim.status for claim in decided.claims))
    assert (len(seen), requests) == (3, [])


def test_a_verdict_loses_its_decision_when_the_text_changes_and_the_threshold_stays(site, page, expect):
    decision = page.locator(".decision")
    page.goto(site.url)
    check(page, "It rains.", "It rains.")
    page.get_by_role("slider").fill("0.2")
    for name in ("Answer", "Evidence", "Question"):
        box = page.get_by_role("textbox", name=name)
        before = box.input_value()
        box.fill("It snows.")
        expect(page.get_by_text("Out of date")).to_be_visible()
        expect(decision).to_be_hidden()
        box.fill(before)
        expect(decision).to_contain_text("The answer passes")

    with page.expect_request("**/check") as request:
        check(page, "Hello!", "")
    assert request.value.post_data_json["threshold"] == 0.2
    expect(page.locator(".decision.plain")).to_contain_text("Nothing was checked")
    check(page, " \n ", "It rains.")
    expect(page.get_by_role("alert")).to_contain_text("There is no answer to check")
    expect(decision).to_have_count(0)


def test_a_verdict_from_the_knowledge_base_goes_out_of_date_with_it(site, page, expect):
    site.post("/v1/kb/add", json={"facts": ["The depot is in Leiden."], "source": "handbook"}).raise_for_status()
    page.goto(site.url)
    page.get_by_label("Use the knowledge base").check()
    check(page, "The depot is in Leiden.", "")
    expect(page.locator(".citations")).to_have_text("The depot is in Leiden.handbook")

    page.route("**/kb/version", lambda route: route.fulfill(status=502))
    expect(page.get_by_text("The knowledge base may have changed")).to_be_visible()
    page.unroute("**/kb/version")
    site.post("/v1/kb/retract", json={"ids": [1]}).raise_for_status()
    expect(page.get_by_text("The knowledge base has changed")).to_be_visible()
    expect(page.locator(".decision")).to_be_hidden()
    page.get_by_role("button", name="Check again").click()
    expect(page.locator(".decision")).to_contain_text("The answer fails")


def test_a_citation_names_its_file_and_page_and_the_repair_can_be_copied(site, page, expect, accessibility_faults):
    terms = pdf(lines("The ferry sails from Skagen every morning."), lines("A ticket for a car costs $84."))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(site.url)
    files = [("empty.txt", b""), ("latin.txt", b"caf\xe9"), ("terms.pdf", terms)]
    page.get_by_label("Add files").set_input_files([{"name": n, "mimeType": "a/b", "buffer": b} for n, b in files])
    expect(page.get_by_role("alert")).to_contain_text(["empty.txt is empty.", "Save it as UTF-8 (in Excel"])
    dropped = page.evaluate_handle(
        "() => { const data = new DataTransfer(); "
        "data.items.add(new File(['<html><p>Dogs travel free.</p>'], 'pets.html')); return data; }"
    )
    page.get_by_role("textbox", name="Answer").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator(".file strong")).to_have_text(["terms.pdf", "pets.html"])

    check(page, "- Dogs travel **free**.\n- A ticket for a car costs $48.", "")
    expect(page.locator(".citations small").first).to_have_text("terms.pdf, page 2")
    expect(page.locator(".answer li strong")).to_have_text("free")
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["48", "84"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "- Dogs travel **free**.\n- A ticket for a car costs $84."
    assert accessibility_faults() == []

    page.get_by_role("group", name="Scores").get_by_role("button", name="Dogs travel").click()
    expect(page.locator(".citations small").first).to_have_text("pets.html")
    page.get_by_role("slider").fill("1")
    expect(page.locator(".diff")).to_have_count(0)


def test_a_chat_is_checked_against_its_tools_and_its_markup_stays_text(site, page, expect, markup):
    reply = f"It weighs 7 kg. ![a](/healthz) [b](javascript:alert(1)) {markup}"
    messages = [
        {"role": "user", "content": "What does it weigh?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "weigh", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "It weighs 4 kg."}]},
        {"role": "assistant", "content": reply},
    ]
    page.goto(site.url)
    page.get_by_role("button", name="A chat", exact=True).click()
    refused = {"User: hi": "as JSON with double quotes", '{"id": 1}': "no messages", '[{"role": "bot"}]': "Message 1"}
    for chat, said in refused.items():
        page.get_by_role("textbox", name="Chat messages").fill(chat)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(page.get_by_role("button", name="Try again")).to_have_count(0)

    page.get_by_role("textbox", name="Chat messages").fill(json.dumps({"messages": messages}))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".citations li").first).to_have_text("It weighs 4 kg.weigh")
    expect(page.locator(".answer")).to_contain_text("javascript:alert(1)")
    assert page.locator(".answer :is(a, img, b)").count() == 0


def test_typed_text_survives_an_example_a_removal_a_visit_and_a_reload(site, page, expect):
    answer, second = (page.get_by_role("textbox", name=name) for name in ("Answer", "passage 2"))
    page.goto(site.url)
    answer.fill("My own answer.")
    page.get_by_role("button", name="Add a passage").click()
    page.keyboard.type("My second passage.")
    page.get_by_role("button", name="Remove Evidence, passage 2").click()
    page.get_by_role("button", name="Bring back").press("Enter")
    for example in ("Swapped roles", "Faithful summary"):
        page.get_by_role("button", name=example).press("Enter")
    page.get_by_role("link", name="Runs").click()
    page.reload()
    page.get_by_role("link", name="Check").click()
    page.get_by_role("button", name="Bring back").click()
    page.reload()
    expect(answer).to_have_value("My own answer.")
    expect(second).to_have_value("My second passage.")


def test_the_verdict_comes_into_view_from_below_many_passages(site, page, expect):
    page.goto(site.url)
    page.get_by_role("textbox", name="Answer").fill("The hall seats 200 people and opens at nine.")
    for text in ("The hall seats 200 people.", "The hall opens at nine.", *["Owls hunt."] * 5):
        page.get_by_role("button", name="Add a passage").press("Enter")
        page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".decision")).to_be_in_viewport()
    expect(page.locator(".evidence mark")).to_have_text("The hall seats 200 people.")
    page.get_by_role("button", name="Next citation").press("Enter")
    expect(page.locator(".evidence mark")).to_have_text("The hall opens at nine.")
    expect(page.locator(".citations small")).to_have_text(["Passage 2", "Passage 3"])


def test_a_slow_double_click_checks_once(site, page, expect, slow_double_click):
    page.set_viewport_size({"width": 1280, "height": 1200})  # Nothing scrolls, so the button stays under the pointer.
    page.goto(site.url)
    page.evaluate("() => { const real = fetch; window.sent = 0; window.fetch = (...all) => (sent++, real(...all)); }")
    page.get_by_role("textbox", name="Answer").fill("It rains.")
    control = page.get_by_role("button", name="Check", exact=True)
    slow_double_click(control, expect(page.locator(".decision")).to_be_visible)
    assert page.evaluate("sent") == 1


def test_a_failure_is_explained_and_trying_again_sends_what_is_there_now(site, page, expect):
    html = {"content_type": "text/html", "body": "<html>Sign in</html>"}
    failures = {
        "The server is busy": {"status": 429, "json": {"error": "Busy (--max-pending).", "code": "overloaded"}},
        "cannot be reached just now": {"status": 502, **html},
        "Something other than factrail replied": {"status": 200, **html},
    }
    page.goto(site.url)
    for said, reply in failures.items():
        page.route("**/check", lambda route, _, reply=reply: route.fulfill(**reply), times=1)
        check(page, "It costs $5.", "It costs $5.")
        expect(page.get_by_role("alert")).to_contain_text(said)
    check(page, "Long. " * 20_000, "")
    expect(page.get_by_role("alert").locator("p")).to_have_text(
        "The answer is longer than the limit of 100,000 characters. Check it in shorter parts."
    )
    page.context.set_offline(True)
    check(page, "It costs $5.", "It costs $5.")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")

    page.context.set_offline(False)
    page.get_by_role("textbox", name="Evidence").fill("It costs $9.")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".decision")).to_contain_text("The answer fails")


def test_a_check_that_hangs_can_be_cancelled_and_a_late_verdict_is_out_of_date(held, page, expect):
    site = held()
    page.goto(site.url)
    check(page, "It rains.", "It rains.")
    expect(page.get_by_text("Checking…")).to_be_in_viewport()
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Try again").press("Enter")
    page.get_by_role("textbox", name="Evidence").fill("It is dry.")
    site.model.allow()
    expect(page.get_by_text("The text has changed")).to_be_visible()
    expect(page.locator(".decision")).to_be_hidden()


def test_the_key_is_asked_for_until_it_is_right_and_only_then_kept(serve, page, expect, accessibility_faults):
    def enter(key):
        page.get_by_label("API key kept").fill(key)
        page.keyboard.press("Enter")

    page.goto(f"{serve(api_key='s3cret', check_key='apps').url}/#/runs")
    for key, said in {"apps": "That key opens only the Check page.", "wrong": "That key is wrong."}.items():
        enter(key)
        expect(page.get_by_text(said)).to_be_visible()
    assert accessibility_faults() == []
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not {"apps", "wrong"} & set(page.evaluate("Object.values(sessionStorage)"))

    page.get_by_role("button", name="Try again").click()
    enter("s3cret")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.reload()
    expect(page.get_by_text("No runs yet")).to_be_visible()


def test_the_check_key_opens_the_check_page_and_no_other(serve, page, expect, tmp_path):
    site = serve(api_key="s3cret", check_key="apps")
    site.post("/v1/kb/add", json={"facts": ["Dogs travel free."]}, auth=("", "s3cret")).raise_for_status()
    (tmp_path / "ferry.txt").write_text("Ferries sail daily.")
    page.goto(site.url)
    page.get_by_label("Add files").set_input_files(tmp_path / "ferry.txt")
    page.get_by_label("API key kept").fill("apps")
    page.keyboard.press("Enter")
    expect(page.locator(".file")).to_contain_text("ferry.txt")

    page.get_by_role("link", name="Knowledge").click()
    expect(page.get_by_role("dialog")).to_contain_text("That key opens only the Check page.")
    page.keyboard.press("Escape")
    page.go_back()
    page.get_by_label("Use the knowledge base too").check()
    with page.expect_response("**/internal/kb/version") as version:
        check(page, "Dogs travel free.", "")
    assert version.value.ok
    expect(page.get_by_role("heading", name="The answer passes")).to_be_visible()


def test_a_second_enter_on_discard_spares_the_other_text_that_was_set_aside(site, page, expect):
    page.goto(site.url)
    for text in ("First draft", "Second draft"):
        page.get_by_role("textbox", name="Answer").fill(text)
        page.get_by_role("button", name="Clear").press("Enter")
    page.get_by_role("button", name="Discard").first.press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Set aside")).to_have_text(["Set aside: “First draft”"])


def test_messages_are_reworded_for_a_browser_and_otherwise_left_whole(site, page):
    reworded = {
        "Save it as .docx or .xlsx.": "Save it as .docx or .xlsx.",
        "It does not answer (ConnectError). Start it.": "It does not answer. Start it.",
        "Row 2: it is not valid JSON (Expecting value, at column 15).": "Row 2: it is not valid JSON.",
        "The knowledge base /srv/my kb has no facts to search.": "The knowledge base has no facts to search.",
        "Cannot resume: the run started with facts 2, and now it is 3. Repeat the first command with --resume.": (
            "Cannot resume: the knowledge base has changed. Put that back, or start a new run."
        ),
        "Fact 10 is already removed.": "This fact is already removed.",
        "Undone: since change 3, fact 2 is removed.": "Undone: since change 3, one of its facts is removed.",
        "Not English (its language code seems to be de).": "Not English (it may be German).",
    }
    page.goto(site.url)
    reword = "async (messages) => messages.map((await import('./static/shared/wording.js')).forBrowser)"
    assert page.evaluate(reword, list(reworded)) == list(reworded.values())


def test_the_focus_stays_near_a_control_that_goes_away(site, page, expect):
    result = page.locator(".result:focus-within")
    page.goto(site.url)
    check(page, "It rains.", "It rains.")
    page.get_by_role("slider").fill("0.2")
    with page.expect_response("**/check"):
        page.get_by_role("button", name="Reset the threshold").press("Enter")
    expect(result).to_contain_text("0.50")
    page.get_by_role("button", name="Clear").press("Enter")
    expect(page.get_by_role("button", name="Clear")).to_be_focused()
    page.get_by_role("button", name="Bring back").press("Enter")
    expect(page.locator("form:focus-within")).to_have_count(1)
    page.get_by_role("textbox", name="Evidence").fill("It is dry.")
    page.get_by_role("button", name="Check again").press("Enter")
    expect(result).to_contain_text("The answer fails")


def test_a_long_answer_and_its_repair_are_not_cut_off(site, page, expect):
    page.goto(site.url)
    check(page, "It rains.\n" * 6, "")
    assert page.get_by_role("textbox", name="Answer").evaluate("box => box.scrollHeight <= box.clientHeight")
    check(page, "It rains.\n\n" * 9 + "A ticket costs $48.", "It rains. A ticket costs $84.")
    expect(page.locator(".diff ins")).to_have_text("84")
    assert page.locator(".diff").evaluate("box => box.scrollHeight <= box.clientHeight")


def test_a_file_comes_into_view_when_it_is_added(site, page, expect):
    page.set_viewport_size({"width": 340, "height": 500})
    page.goto(site.url)
    page.get_by_label("Add files").set_input_files({"name": "shed.txt", "mimeType": "a/b", "buffer": b"It is red."})
    expect(page.locator(".file")).to_be_in_viewport()


def test_claims_with_close_scores_share_a_pin(site, page, expect):
    def with_scores(route):
        reply = route.fetch().json()
        for claim, score in zip(reply["replies"][0]["claims"], (0.9, 0.66, 0.65), strict=True):
            claim["score"] = score
        route.fulfill(json=reply)

    page.route("**/check", with_scores)
    page.goto(site.url)
    check(page, "It rains. Owls hunt. Dogs bark.", "It rains. Owls hunt. Dogs bark.")
    expect(page.locator(".pins button")).to_have_text(["2", ""])


def test_clear_keeps_the_options_and_the_shortcut_asks_again_for_a_declined_key(serve, page, expect):
    page.goto(serve(api_key="s3cret").url)
    page.get_by_label("Use the knowledge base").check()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_label("Use the knowledge base")).to_be_checked()
    for _ in range(2):
        check(page, "It rains.", "It rains.")
        page.get_by_role("dialog").press("Escape")
        expect(page.get_by_role("alert")).to_contain_text("needs its API key")


def test_a_wide_table_stays_scrolled_when_one_of_its_rows_is_chosen(site, page, expect):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(site.url)
    check(page, "|Plot|Holder|Neighbourhood|Tenancy|\n|-|-|-|-|\n|12|Okoro|Marshside|Permanent|", "It rains.")
    page.locator(".claim button").last.click()
    expect(page.locator(".claim button").last).to_be_in_viewport()

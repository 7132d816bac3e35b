import re

import pytest

from factrail import CutReplyError, InputError, ModelError, ask
from factrail.models.generators import load_generator

QUESTION = "Where does the CEO of Tessel Freight live?"
FIRST = "Subquestion: Who is the CEO of Tessel Freight?\nGenerated answer: The CEO of Tessel Freight is Bob Stone.\n"
SECOND = "Subquestion: Where does Tomas Reyl live?\nGenerated answer: Tomas Reyl lives in Utrecht.\n"


def test_each_guess_meets_the_nearest_fact_and_the_llm_decides(company, scripted):
    llm = scripted(
        FIRST,
        f"The fact conflicts with that answer, so we go on with: Tomas Reyl\n{SECOND}",
        "The fact does not conflict with that answer, so we go on with: Utrecht\nFinal answer: Utrecht.",
    )
    answer = ask(QUESTION, company, llm, method="mello")
    assert llm.prompts[1].endswith(
        f"Question: {QUESTION}\n{FIRST}Retrieved fact: The CEO of Tessel Freight is Tomas Reyl.\n"
    )
    assert (answer.answer, [(hop.answer, hop.origin) for hop in answer.hops]) == (
        "Utrecht",
        [("Tomas Reyl", "base"), ("Utrecht", "llm")],
    )


def test_four_hops_get_a_fifth_call_and_no_more(company, scripted):
    assert ask(QUESTION, company, scripted(*[FIRST] * 4, "Final answer: Lima"), method="mello").answer == "Lima"
    assert ask(QUESTION, company, scripted(*[FIRST] * 5), method="mello").answer is None


def _bold(text, template=r"**\1:**"):
    return re.sub(r"^(Sub\w+|\w+ answer|Retrieved fact):", template, text, flags=re.MULTILINE)


STYLES = {
    "bold labels": _bold,
    "colon outside the bold": lambda text: _bold(text, r"__\1__:"),
    "bold lines": lambda text: re.sub(r"(.+)", r"**\1**", text),
    "bold values": lambda text: re.sub(r": (.+)", r": **\1**", text),
    "values on their own lines": lambda text: _bold(text, r"### \1:\n"),
    "preamble": lambda text: (
        f"Sure: here is the next subquestion, or the final answer:\n\n{text}\n\nI hope this helps!"
    ),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\r\n\r\n"),
    "title case": lambda text: text.replace(" answer:", " Answer:").replace("Subquestion", "Sub-question 1"),
    "list": lambda text: re.sub(r"(.+)", r"1. \1", _bold(text)),
    "code block": lambda text: f"```text\n{text}\n```",
    "one line": lambda text: text.replace("\n", " "),
    "own verdicts": lambda text: text.replace("The fact conflicts", "This does not fit"),
    "invented fact": lambda text: f"{text}\n**Retrieved Fact**: Bob Stone lives in Lima.\nFinal answer: Lima",
}
TURNS = [
    FIRST,
    f"The fact conflicts with that answer, so we go on with: Tomas Reyl\n{SECOND}",
    "The fact does not conflict with that answer, so we go on with: Utrecht\nFinal answer: Utrecht.",
]


class ChatModel:
    """It knows every turn, writes it in its own style, and obeys stop strings."""

    def __init__(self, style=str, repeats=False):
        self.style, self.repeats, self.transcripts = style, repeats, []

    def reply(self, prompt, **_):
        transcript = prompt[prompt.rindex("Question: ") :].partition("\n\n")[0].strip()
        self.transcripts.append(transcript)
        return self.style(f"{transcript}\n" * self.repeats + TURNS[transcript.count("Retrieved fact:")])

    def complete(self, prompt, stop, **_):
        assert "Continue the last one" in prompt
        return re.split("|".join(map(re.escape, stop)), self.reply(prompt))[0]


def test_a_chat_model_is_understood_however_it_formats_its_turns(company):
    plain = ChatModel()
    expected = ask(QUESTION, company, plain, method="mello")
    assert (expected.answer, [hop.origin for hop in expected.hops]) == ("Utrecht", ["base", "llm"])
    for name, style in STYLES.items():
        llm = ChatModel(style)
        assert (ask(QUESTION, company, llm, method="mello"), llm.transcripts) == (expected, plain.transcripts), name
    for style in (str, _bold):
        assert ask(QUESTION, company, ChatModel(style, repeats=True), method="mello") == expected


def test_a_final_answer_cannot_skip_the_retrieval(company, scripted):
    llm = scripted(f"{FIRST}Final answer: Lima", "Final answer: C* Music_Hall: Live")
    assert ask(QUESTION, company, llm, method="mello").answer == "C* Music_Hall: Live"


@pytest.mark.parametrize("first", ["Utrecht, I think.", "", "Final answer:", CutReplyError("Cut.")])
def test_an_unreadable_reply_is_asked_for_again_and_is_then_an_error(company, scripted, first):
    llm = scripted(first, "Final answer: Utrecht")
    assert ask(QUESTION, company, llm, method="mello").answer == "Utrecht"
    assert "Write only the next lines" in llm.prompts[1]
    with pytest.raises(ModelError, match="MeLLo cannot go on: 'It is Utrecht"):
        ask(QUESTION, company, scripted(first, "It is Utrecht."), method="mello")


def test_the_entailment_model_can_decide_in_the_words_of_the_original_prompt(company, scripted, data):
    llm = scripted(FIRST, SECOND, "Final answer: Utrecht")
    answer = ask(QUESTION, company, llm, method="mello", prompts=data / "mquake" / "prompts", entailment_check=True)
    assert [(hop.answer, hop.origin) for hop in answer.hops] == [("Tomas Reyl", "base"), ("Utrecht", "llm")]
    for prompt, (verdict, name) in zip(
        llm.prompts[1:], [("contradicts", "Tomas Reyl"), ("not", "Utrecht")], strict=True
    ):
        opening, _, chosen = prompt.splitlines()[-1].partition(": ")
        assert (verdict in opening, opening in llm.prompts[0], chosen) == (True, True, name)


def test_a_prompt_without_examples_is_refused(company, scripted, tmp_path):
    (tmp_path / "prompt.txt").write_text("Answer well.")
    with pytest.raises(InputError, match="worked examples"):
        ask(QUESTION, company, scripted(), method="mello", prompts=tmp_path / "prompt.txt")


@pytest.mark.slow
def test_a_real_model_fills_a_hop_and_keeps_to_the_loop(company, torch):
    llm = load_generator("transformers", "HuggingFaceTB/SmolLM2-135M-Instruct", cache=False)
    assert ask(QUESTION, company, llm, method="mello", entailment_check=True).hops[0].question.endswith("?")
    company.add_facts(["Skarv Robotics is headquartered in France."])
    llm = load_generator("transformers", "google/flan-t5-base", cache=False)
    question = "What is the currency of the country where Skarv Robotics is headquartered?"
    answer = ask(question, company, llm, method="chain")
    assert [hop.origin for hop in answer.hops] == ["base", "llm"]

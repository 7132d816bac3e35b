import json

import pytest
from openai.types.chat import ChatCompletionMessage

from factrail import Guard, InputError, Passage, check_chat
from factrail.guard.messages import Conversation

RULE, ORDER = "Refunds take 5 working days.", '{"order": 4412, "carrier": "DHL"}'
QUESTION, ANSWER = "Who has my parcel?", "DHL is carrying it."
CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"carrier": "UPS"}'}}
SHAPES = {
    "chat completions": [
        {"role": "developer", "content": [{"type": "text", "text": RULE}]},
        {"role": "user", "content": [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {}}]},
        ChatCompletionMessage(role="assistant", tool_calls=[CALL]),
        {"role": "tool", "tool_call_id": "c1", "content": ORDER},
        {"role": "assistant", "content": ANSWER, "reasoning_content": "Or UPS."},
    ],
    "responses": [
        {"role": "developer", "content": [{"type": "input_text", "text": RULE}]},
        {"type": "message", "role": "user", "content": QUESTION},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "UPS?"}]},
        {"type": "function_call", "call_id": "c1", "name": "track", "arguments": '{"carrier": "UPS"}'},
        {"type": "function_call_output", "call_id": "c1", "output": ORDER},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
    ],
    "anthropic": [
        {"role": "developer", "content": RULE},
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "track", "input": {"x": "UPS"}}]},
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": ORDER}]},
                {"type": "tool_result", "tool_use_id": "c2", "content": "UPS is unknown.", "is_error": True},
            ],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Or UPS."},
                {"type": "text", "text": "DHL is "},
                {"type": "text", "text": "carrying it."},
            ],
        },
    ],
}


def says(role, content):
    return {"role": role, "content": content}


def replies(messages, **options):
    return list(Conversation(**options).extend(messages).replies(every=True))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_reply_evidence_and_turns(shape):
    [reply] = replies(SHAPES[shape])
    assert (reply.position, reply.text) == (len(SHAPES[shape]) - 1, ANSWER)
    assert reply.evidence == [Passage(RULE, "developer"), Passage(ORDER, "track")]
    assert reply.turns == [says("user", QUESTION)]


def test_a_reply_has_only_the_evidence_before_it():
    first, second = replies(
        [says("assistant", "A."), says("tool", "B."), says("assistant", "C."), says("system", "D.")]
    )
    assert (first.evidence, second.evidence) == ([], [Passage("B.", "tool")])


def test_all_that_the_reader_sees_in_a_row_is_one_reply():
    spoken = {"role": "assistant", "content": None, "refusal": "B.", "audio": {"transcript": "C."}}
    assert [reply.text for reply in replies([says("assistant", "A."), spoken])] == ["A.\n\nB.\n\nC."]


def test_the_results_of_tools_that_the_provider_ran_are_evidence():
    hit = {"type": "web_search_result", "title": RULE, "encrypted_content": "AAAA"}
    content = [
        {"type": "text", "text": "I will look."},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [hit]},
        {"type": "text", "text": ANSWER},
    ]
    search = {"type": "file_search_call", "id": "f1", "queries": ["UPS"], "results": [{"text": ORDER}]}
    [reply] = replies([search, says("assistant", content)])
    assert reply.text == f"I will look.\n\n{ANSWER}"
    assert reply.evidence == [
        Passage([{"text": ORDER}], "file_search"),
        Passage({"type": "web_search_result", "title": RULE}, "web_search"),
    ]


def test_the_users_messages_are_evidence_only_when_asked():
    chat = [says("user", RULE), says("assistant", RULE)]
    assert [replies(chat, user_evidence=asked)[0].evidence for asked in (False, True)] == [[], [Passage(RULE, "user")]]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        *(
            ([says("user", "Hi"), says(role, [{"type": "hologram", "words": RULE}])], r"messages\[1\].*'hologram'")
            for role in ("system", "user", "assistant", "tool")
        ),
        ([says("assistant", [{"type": "text", "value": RULE}])], "with the keys"),
        ([says("assistant", 5)], "type int"),
        ([{"type": "hologram"}], "'hologram'"),
        ([says("narrator", RULE)], "role is 'narrator'"),
        ([{"content": RULE}], "role is None"),
        (["Hello"], r"messages\[0\]"),
        ("Hello", "must be a list"),
        ([says("user", "Hi"), {"role": "assistant", "tool_calls": [CALL]}], "no reply"),
    ],
)
def test_what_cannot_be_read_is_an_error(messages, cause):
    with pytest.raises(InputError, match=cause):
        replies(messages)


def test_the_last_reply_or_every_one_is_checked(checker):
    false = "Refunds take 15 working days."
    chat = [says("system", RULE), says("user", "How long?"), says("assistant", false)]
    chat += [says("user", "Are you sure?"), says("assistant", RULE)]
    assert check_chat(chat, checker=checker).passed
    outcome = Guard(checker).check_chat(chat, every_reply=True)
    assert (outcome.passed, outcome.message, outcome.verdict.answer) == (False, 2, false)
    assert [(reply["message"], reply["passed"]) for reply in outcome.to_dict()["replies"]] == [(2, False), (4, True)]


CAR = "Every employee gets a free company car."
LOG = [says("system", RULE), says("assistant", CAR)]


@pytest.mark.parametrize(
    "evidence",
    [
        LOG,
        [LOG],
        {"messages": LOG},
        json.dumps(LOG),
        repr(LOG),
        "\n".join(map(json.dumps, LOG)),
        f"The log:\n\n```json\n{json.dumps(LOG)}\n```",
        f"| role | content |\n|---|---|\n| system | {RULE} |\n| assistant | {CAR} |",
        [RULE, {"type": "function_call", "name": "search", "arguments": CAR}],
        [RULE, {"conversations": [{"from": "gpt", "value": CAR}]}],
    ],
)
def test_an_assistants_turn_is_no_evidence_however_it_arrives(checker, evidence):
    verdict = checker.check(CAR, evidence)
    assert not verdict.passed
    assert not any("car" in citation.text for citation in verdict.claims[0].citations)
    assert "assistant's turns" in verdict.warnings[0]


def test_a_person_whose_job_is_assistant_is_still_evidence(checker):
    assert checker.check("Ada is an assistant.", {"name": "Ada", "role": "assistant"}).passed

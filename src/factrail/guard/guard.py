"""The guard: an answer or a chat in, the text to show out."""

import asyncio
import copy
from dataclasses import replace
from typing import Any

from factrail.checking.checker import Checker, default_checker
from factrail.checking.inputs import Evidence, Passage, QuestionOrChat, as_items
from factrail.checking.pipeline import Session
from factrail.checking.streaming import Chunks
from factrail.checking.verdict import Verdict, valid_threshold
from factrail.errors import InputError
from factrail.guard.llm import Llm
from factrail.guard.messages import Conversation, Messages
from factrail.guard.outcome import FALLBACK, OnFail, Outcome
from factrail.guard.policy import Policy
from factrail.guard.streaming import GuardedStream, Release


class Guard:
    """Checks answers, and decides what their reader gets. Make one and share it: it is thread-safe.

    Args:
        checker: The default is the one that `factrail.check` uses.
        on_fail: What happens to a failed answer: `replace`, `keep`, `mark`, `trim` or `repair`.
        fallback: What the reader gets when nothing of the answer can be shown.
        llm: From `load_generator`. It rewrites what `repair` cannot correct, and does the review.
        review: Let `llm` decide the claims that the checker is unsure of.
    """

    def __init__(
        self,
        checker: Checker | None = None,
        *,
        on_fail: OnFail = "replace",
        fallback: str = FALLBACK,
        llm: Llm | None = None,
        review: bool = False,
    ) -> None:
        self.policy = Policy(on_fail, fallback, llm, review)
        if not isinstance(checker, Checker | None):
            raise InputError(f"checker must be a Checker, not {checker!r}.")
        self.checker = checker or default_checker()
        self._threshold: float | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """Everything that decides this guard's outcomes, as JSON data."""
        policy = self.policy
        own = {"on_fail": policy.on_fail, "fallback": policy.fallback, "review": policy.review}
        own |= {"threshold": self._threshold or self.checker.threshold}
        return {**self.checker.settings, **own, "llm": policy.llm and policy.llm.settings}

    def with_options(self, *, on_fail: OnFail | None = None, threshold: float | None = None) -> "Guard":
        """The same guard, on the same loaded model, with another policy or threshold."""
        changed = copy.copy(self)
        changed.policy = replace(self.policy, on_fail=on_fail or self.policy.on_fail)
        changed._threshold = self._threshold if threshold is None else valid_threshold(threshold)
        return changed

    def check(self, answer: str, evidence: Evidence, question: QuestionOrChat = None) -> Outcome:
        """Check `answer` against `evidence`, and give the text to show."""
        return self.policy.apply(answer, self.session(evidence, question))

    def check_chat(
        self,
        messages: Messages,
        evidence: Evidence | None = None,
        *,
        every_reply: bool = False,
        user_evidence: bool = False,
    ) -> Outcome:
        """Check the assistant's last reply against the system, developer and tool messages before it.

        Args:
            messages: In the shape of OpenAI's Chat Completions or Responses, or of Anthropic's Messages.
            evidence: Further evidence, such as Anthropic's `system`, or a knowledge base.
            every_reply: Check all the replies. The outcome is the lowest-scoring one's, and has each in `replies`.
            user_evidence: Count the user's messages as evidence, for applications that put their documents there.
        """
        return check_conversation(self, Conversation(user_evidence).extend(messages), evidence, every_reply)

    async def acheck(self, answer: str, evidence: Evidence, question: QuestionOrChat = None) -> Outcome:
        """`check` in a worker thread, so that the event loop goes on."""
        return await asyncio.to_thread(self.check, answer, evidence, question)

    def stream(self, chunks: Chunks, evidence: Evidence, question: QuestionOrChat = None) -> GuardedStream:
        """The text to show, piece by piece as it passes, of an answer whose `chunks` are still arriving."""
        return GuardedStream(chunks, Release(self.policy, self.session(evidence, question)))

    def session(self, evidence: Evidence, question: QuestionOrChat = None) -> Session:
        """The checker's session, at this guard's threshold."""
        return replace(self.checker.session(evidence, question), given_threshold=self._threshold)


def check_chat(
    messages: Messages,
    evidence: Evidence | None = None,
    *,
    every_reply: bool = False,
    user_evidence: bool = False,
    checker: Checker | None = None,
) -> Verdict:
    """The verdict of a chat's last reply, or of the lowest-scoring of them all. See `Guard.check_chat`."""
    guard = Guard(checker, on_fail="keep")
    return guard.check_chat(messages, evidence, every_reply=every_reply, user_evidence=user_evidence).verdict


def check_conversation(guard: Guard, chat: Conversation, evidence: Evidence | None, every_reply: bool) -> Outcome:
    """`Guard.check_chat`, for messages that have been read."""
    outcomes = [
        replace(guard.check(reply.text, beside(reply.evidence, evidence), reply.turns), message=reply.position)
        for reply in chat.replies(every=every_reply)
    ]
    lowest = min(reversed(outcomes), key=lambda outcome: outcome.verdict.score)
    return replace(lowest, replies=tuple(outcomes)) if every_reply else lowest


def beside(passages: list[Passage], evidence: Evidence | None) -> Evidence:
    """A chat's passages after further `evidence`, which keeps its numbers."""
    return [*([] if evidence is None else as_items(evidence)), *passages]

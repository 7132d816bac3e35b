"""Any OpenAI-compatible server. What a model accepts is learnt from its refusals, never from its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import openai

from factrail.errors import ModelError
from factrail.models.generators.address import Address
from factrail.models.generators.backend import Likelihoods, Options, Output, Request
from factrail.models.generators.openai_replies import error_message, first_token_odds, read_output, share_out

RETRIES = 4

_CHAT, _COMPLETIONS = "/chat/completions", "/completions"
_MOST_STOP_STRINGS = 4
_LIKELIEST_TOKENS = 20
_LONGEST_MESSAGE = 400
_WRONG_ENDPOINT = re.compile(
    r"chat model|chat template|not support\w* (?:chat|completion)|operation does not work", re.I
)
_UNSUPPORTED = re.compile(r"unsupported|unknown|unrecognized|deprecated|not (?:support|permitted|allowed)", re.I)
_SPENT_ON_REASONING = re.compile(r"could not finish the message", re.I)
_ADVICE = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check --model-name, and --base-url, which usually ends in /v1.",
    429: "Check your quota, or lower --llm-concurrency.",
}


class OpenAIBackend:
    def __init__(self, model_name: str, address: Address, timeout: float) -> None:
        self.settings = {"llm": "openai", "model_name": model_name, "base_url": address.url}
        self._model_name = model_name
        self._address = address
        self._timeout = timeout
        self._client = openai.OpenAI(
            base_url=address.url,
            # The client insists on a key; local servers ignore it.
            api_key=address.key or "none",
            default_headers=address.headers,
            default_query=address.query,
            timeout=timeout,
        )
        self._refused: set[str] = set()
        """The endpoints and parameters that this model does not take."""
        self._unreachable = False

    def generate(self, request: Request) -> Output:
        with self._explained():
            return self._on_either_endpoint(request)

    def weigh(self, options: Options) -> Likelihoods | None:
        if not options.chat or {_CHAT, "logprobs"} & self._refused:
            return None
        parameters = {"max_tokens": 1, "logprobs": True, "top_logprobs": _LIKELIEST_TOKENS}
        with self._explained():
            try:
                reply = self._post(_CHAT, options.prompt, parameters)
            except openai.APIStatusError as error:
                if not _is_refusal_of(error, parameters):
                    raise
                self._refused.add("logprobs")
                return None
            output = read_output(reply, options.prompt)
        odds = first_token_odds(reply)
        if not odds or output.reasoned:
            self._refused.add("logprobs")
        shares = None if output.reasoned else share_out(odds, options.texts)
        return Likelihoods(shares, output.prompt_tokens, output.completion_tokens)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        # Errors are raised `from None` because the client's own hold the request, and with it the key.
        try:
            yield
        except openai.APITimeoutError:
            raise self._error(f"gave no reply in {self._timeout:g} s. Raise --llm-timeout.") from None
        except openai.APIConnectionError as error:
            cause = self._quote(str(error.__cause__ or error))
            raise self._error(f"could not be reached: {cause}. Start the server, or check --base-url.") from None
        except openai.APIStatusError as error:
            message, advice = self._quote(error_message(error.body)), _ADVICE.get(error.status_code, "")
            raise self._error(f"answered {error.status_code}: {message}. {advice}".strip()) from None
        except (openai.OpenAIError, ValueError) as error:
            raise self._error(f"gave no usable reply: {self._quote(str(error))}.") from None

    def _on_either_endpoint(self, request: Request) -> Output:
        preferred, other = (_CHAT, _COMPLETIONS) if request.chat else (_COMPLETIONS, _CHAT)
        if preferred in self._refused:
            return self._with_accepted_parameters(other, request)
        try:
            return self._with_accepted_parameters(preferred, request)
        except openai.APIStatusError as first:
            if not _is_wrong_endpoint(first):
                raise
            try:
                output = self._with_accepted_parameters(other, request)
            except openai.APIStatusError as second:
                raise (first if _is_wrong_endpoint(second) else second) from None
        self._refused.add(preferred)
        return output

    def _with_accepted_parameters(self, endpoint: str, request: Request) -> Output:
        refused = set(self._refused)
        while True:
            parameters = _parameters(request, refused)
            try:
                reply = self._post(endpoint, request.prompt, parameters)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if _SPENT_ON_REASONING.search(error_message(error.body)):
                    return Output("", cut=True, reasoned=True)
                if not (names := _refused_parameters(error, parameters)):
                    raise
                refused |= names
            else:
                # Only a success proves that the parameters were the trouble.
                self._refused |= refused
                output = read_output(reply, request.prompt)
                return replace(output, text=self._address.scrub_reply(output.text))

    def _post(self, endpoint: str, prompt: str, parameters: dict[str, Any]) -> object:
        text = {"messages": [{"role": "user", "content": prompt}]} if endpoint == _CHAT else {"prompt": prompt}
        body = {"model": self._model_name, **text, **parameters}
        # Once a server is known to be down, each row tries it once instead of waiting through every retry.
        retries = 0 if self._unreachable else RETRIES
        try:
            reply = self._client.post(endpoint, cast_to=object, body=body, options={"max_retries": retries})
        except openai.APIError as error:
            self._unreachable = isinstance(error, openai.APIConnectionError) or error.code == "insufficient_quota"
            raise
        self._unreachable = False
        return reply

    def _quote(self, message: str) -> str:
        """A server's words as one short, printable line with no secrets."""
        printable = "".join(char if char.isprintable() else " " for char in self._address.scrub(message))
        line = " ".join(printable.split()).rstrip(".")
        return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]} [...]"

    def _error(self, problem: str) -> ModelError:
        return ModelError(f"{self._model_name} at {self._address.url} {problem}")


def _parameters(request: Request, refused: set[str]) -> dict[str, Any]:
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    wanted: dict[str, Any] = {"temperature": 0, limit: request.max_tokens}
    if request.stop:
        wanted["stop"] = list(request.stop[:_MOST_STOP_STRINGS])
    return {name: value for name, value in wanted.items() if name not in refused}


def _refused_parameters(error: openai.APIStatusError, parameters: dict[str, Any]) -> set[str]:
    message = error_message(error.body)
    named = {name for name in parameters if name == error.param or re.search(rf"\b{name}(?![a-z])", message, re.I)}
    # A prompt that overflows the context is also blamed on the token limit, which must then stay.
    return named if _UNSUPPORTED.search(message) else named & {"temperature", "stop"}


def _is_refusal_of(error: openai.APIStatusError, parameters: dict[str, Any]) -> bool:
    """Whether the same prompt might succeed without `parameters`, or on the other endpoint."""
    is_named = any(name in error_message(error.body) for name in parameters)
    return error.status_code in (400, 422) or is_named or _is_wrong_endpoint(error)


def _is_wrong_endpoint(error: openai.APIStatusError) -> bool:
    return error.status_code in (404, 405, 501) or bool(_WRONG_ENDPOINT.search(error_message(error.body)))

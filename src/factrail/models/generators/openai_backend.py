"""Any OpenAI-compatible server. What a model accepts is learnt from its refusals, never from its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import openai

from factrail.errors import ModelError
from factrail.models.generators.address import OPENAI_KEY, Address
from factrail.models.generators.openai_replies import (
    error_message,
    first_token_probabilities,
    has_too_few_tokens,
    may_be_cut_by_ollama,
    option_log_probabilities,
    read_output,
    smaller_limit,
)
from factrail.models.generators.protocol import REASONING_TOKENS, Likelihoods, Options, Output, Request

RETRIES = 4

_CHAT, _COMPLETIONS = "/chat/completions", "/completions"
_MOST_STOP_STRINGS = 4
_LOGPROBS = {"logprobs": True, "top_logprobs": 20}
_PADDING = "\n0 1 2 3 4 5 6 7"
_LONGEST_MESSAGE = 400
_WRONG_ENDPOINT = re.compile(
    r"chat model|chat template|not support\w* (?:chat|completion)|operation does not work", re.I
)
_UNSUPPORTED = re.compile(r"unsupported|unknown|unrecognized|deprecated|not (?:support|permitted|allowed)", re.I)
_SPENT_ON_REASONING = re.compile(r"could not finish the message", re.I)
_ADVICE = {
    401: "Check {key}.",
    403: "Check that {key} may use this model.",
    404: "Check --model-name, and --base-url, which usually ends in /v1.",
    429: "Check your quota, or lower --llm-concurrency.",
}


class OpenAIBackend:
    def __init__(self, model_name: str, address: Address, timeout: float) -> None:
        self.settings = {"llm": "openai", "model_name": model_name, "base_url": address.url}
        self._model_name = model_name
        self._address = address
        self._timeout = timeout
        # The client reads these from the environment, and they too are meant for OpenAI alone.
        account = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        headers: dict[str, Any] = address.headers if address.key_variable == OPENAI_KEY else account | address.headers
        self._client = openai.OpenAI(
            base_url=address.url,
            # The client insists on a key; local servers ignore it.
            api_key=address.key or "none",
            default_headers=headers,
            default_query=address.query,
            timeout=timeout,
        )
        self._refused: set[str] = set()
        """The endpoints and parameters that this model does not take."""
        self._has_logprobs = False
        self._unreachable = False

    def generate(self, request: Request) -> Output:
        with self._explained():
            return self._on_either_endpoint(request)

    def likelihoods(self, options: Options) -> Likelihoods | None:
        if not options.chat or {_CHAT, "logprobs"} & self._refused:
            return None
        with self._explained():
            try:
                reply, output = self._ask(_CHAT, Request(options.prompt, chat=True, max_tokens=1), _LOGPROBS)
            except openai.APIStatusError as error:
                # Once they have worked, the fault is this prompt's, and one run must not mix two ways of asking.
                if self._has_logprobs:
                    raise
                if "logprobs" in f"{error.param} {error_message(error.body)}".lower() or _is_wrong_endpoint(error):
                    self._refused.add("logprobs")
                elif error.status_code not in (400, 422):
                    raise
                return None
        odds = first_token_probabilities(reply)
        if odds and not output.reasoned:
            self._has_logprobs = True
        elif not self._has_logprobs:
            self._refused.add("logprobs")
        shares = None if output.reasoned else option_log_probabilities(odds, options.texts)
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
            message = self._quote(error_message(error.body))
            advice = _ADVICE.get(error.status_code, "").format(key=self._address.key_variable)
            raise self._error(f"answered {error.status_code}: {message}. {advice}".strip()) from None
        except (openai.OpenAIError, ValueError) as error:
            raise self._error(f"gave no usable reply: {self._quote(str(error))}.") from None

    def _on_either_endpoint(self, request: Request) -> Output:
        preferred, other = (_CHAT, _COMPLETIONS) if request.chat else (_COMPLETIONS, _CHAT)
        if preferred in self._refused:
            return self._ask(other, request)[1]
        try:
            return self._ask(preferred, request)[1]
        except openai.APIStatusError as first:
            if not _is_wrong_endpoint(first):
                raise
            try:
                output = self._ask(other, request)[1]
            except openai.APIStatusError as second:
                raise (first if _is_wrong_endpoint(second) else second) from None
        self._refused.add(preferred)
        return output

    def _ask(self, endpoint: str, request: Request, extra: dict[str, Any] | None = None) -> tuple[object, Output]:
        """The server's reply and its output, with whichever parameters the model accepts."""
        refused, for_the_reply = set(self._refused), request.max_tokens - REASONING_TOKENS
        while True:
            parameters = _parameters(request, refused, extra or {})
            try:
                reply = self._post(endpoint, request.prompt, parameters)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                message = error_message(error.body)
                if _SPENT_ON_REASONING.search(message):
                    return None, Output("", cut=True, reasoned=True)
                if 0 < for_the_reply <= (limit := smaller_limit(message, request.max_tokens)):
                    request = replace(request, max_tokens=limit)
                elif names := _refused_parameters(error, parameters) - _LOGPROBS.keys():
                    refused |= names
                else:
                    raise
            else:
                # Only a success proves that the parameters were the trouble.
                self._refused |= refused
                output = read_output(reply)
                self._require_whole_prompt(endpoint, request, reply, output.prompt_tokens)
                return reply, replace(output, text=self._address.scrub_reply(output.text))

    def _require_whole_prompt(self, endpoint: str, request: Request, reply: object, tokens_read: int) -> None:
        """Ollama drops part of a prompt that overflows its context, and only its count of tokens shows it."""
        is_cut = has_too_few_tokens(request.prompt, tokens_read)
        if not is_cut and may_be_cut_by_ollama(reply, tokens_read):
            # A prompt that was cut has the same count when it is made longer.
            longer = self._post(endpoint, request.prompt + _PADDING, {"max_tokens": 1})
            is_cut = read_output(longer).prompt_tokens == tokens_read
        if is_cut:
            raise ValueError(
                f"the server seems to have cut the prompt, of {len(request.prompt.split()):,} words, to "
                f"{tokens_read:,} tokens. Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)"
            )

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


def _parameters(request: Request, refused: set[str], extra: dict[str, Any]) -> dict[str, Any]:
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    # Some servers apply the temperature to the log-probabilities that they report.
    wanted: dict[str, Any] = {**(extra or {"temperature": 0}), limit: request.max_tokens}
    if request.stop:
        wanted["stop"] = list(request.stop[:_MOST_STOP_STRINGS])
    return {name: value for name, value in wanted.items() if name not in refused or name in extra}


def _refused_parameters(error: openai.APIStatusError, parameters: dict[str, Any]) -> set[str]:
    message = error_message(error.body)
    named = {name for name in parameters if name == error.param or re.search(rf"\b{name}(?![a-z])", message, re.I)}
    # A prompt that overflows the context is also blamed on the token limit, which must then stay.
    return named if _UNSUPPORTED.search(message) else named & {"temperature", "stop"}


def _is_wrong_endpoint(error: openai.APIStatusError) -> bool:
    return error.status_code in (404, 405, 501) or bool(_WRONG_ENDPOINT.search(error_message(error.body)))

from contextlib import ExitStack
from functools import cache

import httpx
import openai
import pytest
from scripted_upstream import ScriptedUpstream

from factrail import Checker
from factrail.models.load import load_nli_model


class _Remembering:
    """The real model, which judges each input once for all the tests."""

    def __init__(self, model):
        self._model = model
        self._score = cache(lambda item: model.score([item])[0])

    def __getattr__(self, name):
        return getattr(self._model, name)

    def score(self, inputs):
        return list(map(self._score, inputs))


@pytest.fixture(scope="package")
def remembering_checker():
    return Checker(_Remembering(load_nli_model()))


@pytest.fixture(scope="package")
def _upstream(running):
    with running(ScriptedUpstream()) as served:
        yield served


@pytest.fixture
def upstream(_upstream):
    """A `ScriptedUpstream`, which also has its `url`."""
    _upstream.app.__init__()
    _upstream.app.url = _upstream.url + "/v1"
    return _upstream.app


@pytest.fixture
def proxy(serve, upstream, remembering_checker):
    """`proxy(**settings)` gives a client of a proxy for `upstream`. Its `sdk` is the official client."""
    with ExitStack() as clients:

        def start(checker=remembering_checker, key="the-clients-key", **settings):
            client = serve(checker, **{"upstream": upstream.url, **settings})
            http = clients.enter_context(httpx.Client(trust_env=False, verify=False))
            client.sdk = openai.OpenAI(base_url=client.url + "/v1", api_key=key, max_retries=0, http_client=http)
            return client

        yield start

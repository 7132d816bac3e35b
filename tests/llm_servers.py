"""OpenAI-compatible servers on loopback: a real Ollama, and a scripted one for faults. A pytest plugin."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

# So small a model knows no tools. Given one, it is shown calls to copy, which Ollama then parses as real ones.
_TOOL_TEMPLATE = (
    "{{ if .Tools }}{{ range .Tools }}"
    + '{"name": "{{ .Function.Name }}", "arguments": {}}<|im_end|>\n' * 6
    + '{{ end }}{{ else }}{{ range .Messages }}{{ if eq .Role "user" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n'
    "{{ end }}{{ end }}<|im_start|>assistant\n{{ end }}"
)


@pytest.fixture
def llm_environment(tmp_path_factory, monkeypatch):
    """No key or server of the developer's, and an empty cache of replies. Compiled models stay where they are."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("FACTRAIL_LLM_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    folder = tmp_path_factory.mktemp("llm-cache")
    monkeypatch.setattr("factrail.models.generators.loading.cache_folder", lambda: folder)
    return folder


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"] if "messages" in self.body else self.body["prompt"]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class ScriptedServer(ThreadingHTTPServer):
    """Answers each call with `script(call)`: the reply's text, or `says(...)`, `fails(...)` or `sends(...)`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = ["--llm", "openai", "--model-name", "scripted", "--base-url", self.url]
        self.calls = []
        self.script = lambda call: "yes"

    def replies(self, *replies):
        """Give these replies in turn, and the last one from then on."""
        waiting = list(replies)
        self.script = lambda call: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    sends = Response

    @staticmethod
    def says(text, finish_reason="stop", prompt_tokens=None, **message):
        def body(call):
            choice = {"message": {"content": text, **message}} if "messages" in call.body else {"text": text}
            usage = {
                "prompt_tokens": prompt_tokens or len(call.prompt.split()),
                "completion_tokens": len((text or "").split()),
            }
            return {"choices": [{**choice, "finish_reason": finish_reason}], "usage": usage}

        return Response(body)

    @staticmethod
    def fails(status, message="failed", retry_after="0.001", **error):
        return Response({"error": {"message": message, **error}}, status, {"Retry-After": retry_after})

    def handle_error(self, request, client_address):
        """A client that has timed out has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.path, headers, json.loads(self.rfile.read(int(headers["content-length"]))))
        self.server.calls.append(call)
        response = self.server.script(call)
        if isinstance(response, str):
            response = self.server.says(response)
        body = response.body(call) if callable(response.body) else response.body
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def llm_server(llm_environment):
    """A `ScriptedServer` that says yes. `llm_server.options` name it on the command line."""
    with ScriptedServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ollama(ollama_process, llm_environment):
    """SmolLM2-135M-Instruct on a real Ollama: `url`, `model`, and `options` for the command line. For slow tests."""
    return ollama_process


@pytest.fixture(scope="session")
def ollama_process(tmp_path_factory, missing):
    program = shutil.which("ollama")
    if not program:
        missing('ollama is not installed: PATH="$(.ci/ollama.sh):$PATH"')
    folder = tmp_path_factory.mktemp("ollama")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    environment = {
        **os.environ,
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "1024",
    }
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen([program, "serve"], env=environment, stdout=output, stderr=output)
    try:
        _write_modelfile(folder)
        _wait_for(server, host, log)
        for name in ("smollm2", "tools"):
            command = [program, "create", name, "--file", f"{name}.modelfile"]
            created = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            assert created.returncode == 0, created.stderr.decode()
        url = f"http://{host}/v1"
        options = ["--llm", "openai", "--model-name", "smollm2", "--base-url", url]
        yield SimpleNamespace(url=url, model="smollm2", tool_model="tools", options=options)
    finally:
        # On this signal Ollama stops the process that runs the model, too.
        server.terminate()
        server.wait(30)
        shutil.rmtree(folder)


def _write_modelfile(folder):
    from huggingface_hub import snapshot_download

    files = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*"
    )
    # Ollama refuses the links that the hub's cache is made of.
    shutil.copytree(Path(files), folder / "weights")
    # It does not recognise this model's chat template, and more threads only fight over a small machine's cores.
    template = "<|im_start|>user\n{{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n"
    for base, name, text in (("./weights", "smollm2", template), ("smollm2", "tools", _TOOL_TEMPLATE)):
        (folder / f"{name}.modelfile").write_text(f'FROM {base}\nTEMPLATE """{text}"""\nPARAMETER num_thread 1\n')


def _wait_for(server, host, log):
    for _ in range(600):
        try:
            httpx.get(f"http://{host}/api/version", trust_env=False)
        except httpx.TransportError:
            if server.poll() is not None:
                break
            time.sleep(0.1)
        else:
            return
    pytest.fail(f"Ollama did not start:\n{log.read_text()}")

"""A causal or sequence-to-sequence model in this process, on a GPU where there is one."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from factrail.errors import InputError, ModelError, first_line
from factrail.models.generators.protocol import Likelihoods, Options, Output, Request
from factrail.models.hub import ModelSource, fetch, read_config, resolve


class TransformersBackend:
    """Takes one call at a time."""

    def __init__(self, model_name: str, threads: int | None) -> None:
        source = resolve(model_name)
        folder = _fetch_safetensors(source)
        self._name = source.name
        self.settings = {"llm": "transformers", "model_name": source.name, "revision": source.revision}
        if threads:
            torch.set_num_threads(threads)
        try:
            with _quiet():
                self._model = _load_model(folder)
                self._tokenizer = _from_source(transformers.AutoTokenizer, source, trust_remote_code=False)
                self._model.generation_config = _greedy_config(source, self._model.config, self._tokenizer)
        except Exception as error:  # transformers, tokenizers and safetensors share no base class.
            raise ModelError(
                f"{self._name} cannot be loaded as a generative model ({first_line(error)}). "
                "Name a causal or sequence-to-sequence model that needs no code of its own."
            ) from error
        self._context = _context_length(self._model.config, self._tokenizer)

    def generate(self, request: Request) -> Output:
        with self._explained():
            return self._generate(request)

    def likelihoods(self, options: Options) -> Likelihoods | None:
        causal = not self._model.config.is_encoder_decoder
        with self._explained():
            prompt, is_reasoning = self._encode(options)
            # A sequence-to-sequence model answers its prompt: it has not learnt to continue it.
            if is_reasoning or not (causal or options.chat):
                return None
            endings = [self._tokenizer(text, add_special_tokens=False).input_ids for text in options.texts]
            longest = max(map(len, endings))
            self._room_after(prompt, longest)
            with torch.inference_mode():
                predicted = self._predict(
                    prompt, [ending + ending[-1:] * (longest - len(ending)) for ending in endings]
                )
            sums = [
                float(row[range(len(ending)), ending].sum()) for row, ending in zip(predicted, endings, strict=True)
            ]
        return Likelihoods(sums, len(prompt), sum(map(len, endings)))

    def _predict(self, prompt: list[int], endings: list[list[int]]) -> Any:
        """The log-probabilities of the vocabulary at each place of each ending. The endings are of one length."""
        inputs, labels = (torch.tensor(ids, device=self._model.device) for ids in ([prompt], endings))
        if self._model.config.is_encoder_decoder:
            encoded = self._model.get_encoder()(inputs).last_hidden_state.expand(len(endings), -1, -1)
            logits = self._model(encoder_outputs=(encoded,), labels=labels).logits
        else:
            whole = torch.cat([inputs.expand(len(endings), -1), labels[:, :-1]], dim=1)
            logits = self._model(whole).logits[:, len(prompt) - 1 :]
        return logits.float().log_softmax(-1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # Out of memory, or a fault in the model's chat template.
            raise ModelError(f"{self._name} failed while generating: {first_line(error)}.") from error

    def _room_after(self, prompt: list[int], least: int) -> int:
        """How many tokens can follow `prompt`. Fewer than `least` is an error."""
        room = self._context if self._model.config.is_encoder_decoder else self._context - len(prompt)
        if len(prompt) > self._context or room < least:
            raise InputError(
                f"The prompt has {len(prompt):,} tokens, too many for {self._name}, whose context is "
                f"{self._context:,}. Shorten the text, or name a model with a longer context in --model-name."
            )
        return room

    def _generate(self, request: Request) -> Output:
        prompt, opened = self._encode(request)
        causal, room = not self._model.config.is_encoder_decoder, self._room_after(prompt, 1)
        start = len(prompt) if causal else 1
        inputs = torch.tensor([prompt], device=self._model.device)
        with torch.inference_mode():
            tokens = self._model.generate(
                input_ids=inputs,
                attention_mask=torch.ones_like(inputs),
                max_new_tokens=min(request.max_tokens, room),
                stopping_criteria=[self._stop_test(request.stop, start)] if request.stop else None,
            )[0, start:].tolist()
        ended = tokens[-1] in self._model.generation_config.eos_token_id
        # Decoded alone, a continuation can lose its leading space.
        before = prompt[-1:] if causal and not request.chat else []
        text = self._decode(before + (tokens[:-1] if ended else tokens)).removeprefix(self._decode(before))
        return Output(opened + text, not ended, len(prompt), len(tokens))

    def _encode(self, request: Request | Options) -> tuple[list[int], str]:
        """The prompt's tokens, and the tag of a reasoning block if the chat template has opened one."""
        if not (request.chat and self._tokenizer.chat_template):
            return self._tokenizer(request.prompt, verbose=False).input_ids, ""
        text = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": request.prompt}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
        )
        opened = "<think>" if text.rstrip().endswith("<think>") else ""
        return self._tokenizer(text, add_special_tokens=False, verbose=False).input_ids, opened

    def _decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def _stop_test(self, stop: tuple[str, ...], start: int) -> Callable[..., Any]:
        # transformers' own `stop_strings` also match across the end of the prompt, and index the whole vocabulary.
        def reached(tokens: Any, _scores: Any, **_: Any) -> Any:
            text = self._decode(tokens[0, start:].tolist())
            return torch.tensor([any(string in text for string in stop)], device=tokens.device)

        return reached


def _fetch_safetensors(source: ModelSource) -> Path:
    refusal = ModelError(f"{source.name} needs its weights as safetensors: pickled ones can run code. Convert them.")
    try:
        folder = fetch(source)
    except ModelError as error:
        # With no cause the download went well, and the advice is an option that generative models do not have.
        raise (error if error.__cause__ else refusal) from error.__cause__
    # Settings can send transformers to a pickle even when it is told to use safetensors.
    if not all(str(name).endswith((".safetensors", ".safetensors.index.json")) for name in _named_weights(folder)):
        raise refusal
    return folder


def _named_weights(folder: Path) -> list[object]:
    names = [read_config(folder).get("transformers_weights") or "model.safetensors"]
    if (folder / "adapter_config.json").exists():
        names += folder.glob("adapter_model.*")
    for index in folder.glob("*.safetensors.index.json"):
        try:
            names += json.loads(index.read_bytes())["weight_map"].values()
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{index} cannot be read ({first_line(error)}). Restore it.") from error
    return names


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back transformers' progress bars, and its notes for a checkpoint's publisher, which users cannot act on."""
    verbosity, bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    if bars:
        transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if bars:
            transformers.logging.enable_progress_bar()


def _load_model(folder: Path) -> Any:
    # Left to the settings, the attention can name a kernel on the hub, which is code.
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False, attn_implementation=None)
    kind = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else torch.device("cpu")
    model, report = kind.from_pretrained(
        folder,
        config=config,
        trust_remote_code=False,
        use_safetensors=True,
        attn_implementation=None,
        # Half precision is slow on most CPUs.
        dtype=torch.float32 if device.type == "cpu" else "auto",
        output_loading_info=True,
    )
    if report["missing_keys"]:
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    return model.to(device).eval()


def _from_source(kind: Any, source: ModelSource, **options: Any) -> Any:
    """Load by name, not from the fetched folder: chat templates and generation settings are files of their own."""
    return kind.from_pretrained(source.name, revision=None if source.is_folder else source.revision, **options)


def _greedy_config(source: ModelSource, config: Any, tokenizer: Any) -> Any:
    """Only the model's special tokens: its own settings may sample, penalise, or force an end that hides a cut."""
    try:
        own = _from_source(transformers.GenerationConfig, source)
    except OSError:
        own = transformers.GenerationConfig.from_model_config(config)
    own_ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
    ends = [token for token in (*own_ends, tokenizer.eos_token_id) if token is not None]
    return transformers.GenerationConfig(
        do_sample=False,
        eos_token_id=ends,
        pad_token_id=ends[0],
        bos_token_id=own.bos_token_id,
        decoder_start_token_id=own.decoder_start_token_id,
    )


def _context_length(config: Any, tokenizer: Any) -> int:
    positions = getattr(config.get_text_config(), "max_position_embeddings", None)
    return int(positions or tokenizer.model_max_length)

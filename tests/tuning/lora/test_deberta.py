"""Training must compute what transformers and the compiled graph compute once the adapter is merged."""

from itertools import chain

import numpy as np
import pytest
from training_judge import judge_pairs

from factrail.models.adapter import DELTA, DOWN, HEADS, UP, Adapter, write_adapter
from factrail.models.load import load_nli_model
from factrail.models.onnx.weights import Weights
from factrail.models.presets import PRESETS
from factrail.models.protocols import ModelInput, Pair
from factrail.models.tokens import attention_mask
from factrail.tuning.lora import Recipe
from factrail.tuning.lora.base import find_base

pytestmark = pytest.mark.slow


def random_parameters(torch, base, layers, spread):
    from factrail.tuning.lora.parameters import initial_parameters

    weights = Weights(base.checkpoint.folder)
    initial = initial_parameters(base.config, weights, Recipe(rank=4, layers=layers), None, heads=HEADS)
    torch.manual_seed(0)
    return {name: value + spread * torch.randn_like(value) for name, value in initial.items()}


def as_adapter(base, parameters):
    return Adapter(*base.checkpoint[:2], {name: value.numpy() for name, value in parameters.items()}, max_segments=3)


def in_transformers(torch, base, parameters, sequences):
    """What `Deberta.run` gives, from transformers with `parameters` merged into its weights."""
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(base.checkpoint.folder, dtype=torch.float32)
    merged = dict(model.requires_grad_(False).named_parameters())
    for name in merged:
        if name + UP in parameters:
            merged[name] = merged[name] + parameters[name + UP] @ parameters[name + DOWN]
        if name + DELTA in parameters:
            merged[name] = merged[name] + parameters[name + DELTA]

    def call(module, *arguments):
        own = {name.removeprefix(f"{module}."): value for name, value in merged.items() if name.startswith(module)}
        return torch.func.functional_call(model.get_submodule(module), own, arguments)

    firsts, words = [], []
    for tokens in sequences:
        sees = torch.from_numpy(attention_mask(tokens.owners) == 0)[None]
        states = call("deberta.encoder", call("deberta.embeddings", torch.tensor([tokens.ids])), sees)[0][0]
        firsts.append(states[: len(tokens.words)])
        words.append(states[[token.place for some in tokens.words for token in some]])
    return call("classifier", call("pooler", torch.cat(firsts)[:, None])), torch.cat(firsts), torch.cat(words)


@pytest.mark.parametrize(("fastest", "layout"), [(False, "EndToEnd"), (True, "EndToEnd"), (False, "InRows")])
def test_outputs_and_gradients_match_transformers(torch, tiny, fastest, layout, monkeypatch):
    from factrail.tuning.lora import deberta, layouts
    from factrail.tuning.lora.deberta import Deberta
    from factrail.tuning.lora.hardware import best_device, fastest_dtype

    monkeypatch.setattr(deberta, "layout_for", lambda device: getattr(layouts, layout))
    base, device = find_base(tiny, None), best_device()
    dtype = fastest_dtype(device) if fastest else torch.float32
    parameters = random_parameters(torch, base, layers=2, spread=0.05)
    leaves = [value.requires_grad_() for name, value in parameters.items() if not name.startswith(HEADS)]
    inputs = [
        Pair("", "a"),
        Pair("the cat saw a red dog " * 2, "not"),
        ModelInput("a bird chased the cat " * 5, ("the blue cat", "saw", "a dog saw")),
        ModelInput("the dog saw a bird " * 100, ("the red bird", "not a dog")),
    ]
    sequences = list(map(base.encode, inputs))

    model = Deberta(base.config, Weights(tiny), device, dtype)
    ours = model.run(sequences, {name: value.to(device) for name, value in parameters.items()})
    theirs = in_transformers(torch, base, parameters, sequences)

    directions = [torch.randn_like(output) for output in theirs]
    ours, theirs = (
        [*outputs, *torch.autograd.grad(outputs, leaves, directions)]
        for outputs in ([output.cpu() for output in ours], theirs)
    )
    for got, expected in zip(ours, theirs, strict=True):
        assert (got - expected).norm() < (1e-4 if dtype == torch.float32 else 0.1) * expected.norm()


def test_judgements_match_the_compiled_graph(torch, tiny, fp32, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTRAIL_CACHE", str(tmp_path / "cache"))
    base = find_base(tiny, None)
    adapter = as_adapter(base, random_parameters(torch, base, layers=3, spread=0.1))
    write_adapter(adapter, tmp_path / "adapter")
    pairs = [Pair("the cat saw a dog " * repeats, "a  red bird saw") for repeats in (1, 2, 3, 9, 90)]
    pairs.append(ModelInput("the cat saw a dog", ("a red bird saw", "the dog chased not", "a blue cat saw")))

    compiled = load_nli_model(tmp_path / "adapter", precision="fp32", threads=1).score(pairs)

    for got, expected in zip(judge_pairs(pairs, tiny, adapter, threads=1), chain(*compiled), strict=True):
        assert got.claim == pytest.approx(expected.claim, abs=1e-4)
        assert (got.entailment, got.neutral) == pytest.approx((expected.entailment, expected.neutral), abs=1e-4)
        assert len(got.token_risks) == 4
        np.testing.assert_allclose(got.token_risks, expected.token_risks, atol=1e-4)


def test_the_real_model_matches_transformers_at_training_precision(torch):
    from factrail.tuning.lora.hardware import best_device, fastest_dtype

    tolerance = {torch.float32: 1e-3, torch.bfloat16: 0.15, torch.int8: 0.4}[fastest_dtype(best_device())]
    base = find_base(PRESETS["base"].hub_name, None)
    parameters = random_parameters(torch, base, layers=12, spread=0.01)
    premise = "The ferry leaves Oban at nine, and most passengers stay on deck. " * 12
    claims = ["The ferry leaves at ten.", "The ferry probably leaves in the morning.", "Nearly everyone is outside."]
    pairs = [Pair(premise, claim) for claim in claims]

    predictions = judge_pairs(pairs, base.checkpoint.name, as_adapter(base, parameters), threads=1)

    logits, *_ = in_transformers(torch, base, parameters, list(map(base.encode, pairs)))
    got = [(prediction.entailment, prediction.neutral, prediction.contradiction) for prediction in predictions]
    np.testing.assert_allclose(np.log(got), logits.log_softmax(1), atol=tolerance)

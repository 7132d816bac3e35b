from dataclasses import replace

import pytest
from training_judge import judge_pairs

from factrail.errors import InputError, LimitError, ModelError, StorageError
from factrail.models.protocols import ModelInput, Pair, TokenRisk
from factrail.tuning.examples import Example, Target
from factrail.tuning.lora import Recipe, train_adapter

pytestmark = pytest.mark.slow

PREMISE = "the red cat chased a dog"
EXAMPLES = [
    Example(Pair(PREMISE, "a cat chased a dog"), (Target(1, risks=()),)),
    Example(Pair(PREMISE, "the blue cat"), (Target(0, contradiction=1, risks=(TokenRisk(4, 9, 1),)),)),
    Example(
        Pair(PREMISE, "the cat saw a bird"),
        (Target(0, contradiction=0, risks=(TokenRisk(8, 11, 1), TokenRisk(14, 18, 1))),),
    ),
    Example(Pair("a dog", "not red"), (Target(0.7),)),
]
PAIRS = [example.input for example in EXAMPLES]
SHORT = Recipe(rank=2, layers=2, epochs=3, batch_size=2, learning_rate=0.01)
LONG = replace(SHORT, rank=4, epochs=80, batch_size=4, head_learning_rate=0.03)


@pytest.fixture(scope="module")
def trained(tiny):
    return train_adapter(EXAMPLES, tiny, LONG, threads=1)


def test_support_contradiction_and_wrong_words_are_learned(tiny, trained):
    predictions = judge_pairs(PAIRS, tiny, trained)
    assert [prediction.entailment for prediction in predictions] == pytest.approx([1, 0, 0, 0.7], abs=0.05)
    assert [prediction.contradiction for prediction in predictions[1:3]] == pytest.approx([1, 0], abs=0.05)
    flagged = [
        [pair.claim[start:end] for start, end, risk in prediction.token_risks if risk > 0.5]
        for pair, prediction in zip(PAIRS[:3], predictions, strict=False)
    ]
    assert flagged == [[], ["blue"], ["saw", "bird"]]


def test_weights_settle_a_disagreement(tiny):
    examples = [Example(PAIRS[0], (Target(1, weight=4),)), Example(PAIRS[0], (Target(0),))]
    adapter = train_adapter(examples, tiny, LONG, threads=1)
    assert judge_pairs(PAIRS[:1], tiny, adapter)[0].entailment == pytest.approx(0.8, abs=0.03)
    assert (adapter.heads, adapter.max_segments) == ({}, 1)


def test_each_segment_learns_its_own_targets_and_a_hidden_error_falls_on_the_one_not_known_to_be_true(tiny):
    known, hiding = ModelInput(PREMISE, ("a dog", "not", "a bird")), ModelInput(PREMISE, ("a dog", "the blue cat"))
    examples = [
        Example(known, (Target(1, claim=1), Target(1, claim=0), Target(0, claim=1))),
        Example(hiding, (Target(1), Target()), hides_error=True),
    ]
    adapter = train_adapter(examples, tiny, LONG, threads=1)
    predictions = judge_pairs([known, hiding], tiny, adapter)
    assert [prediction.entailment for prediction in predictions] == pytest.approx([1, 1, 0, 1, 0], abs=0.05)
    assert [prediction.claim for prediction in predictions[:3]] == pytest.approx([1, 0, 1], abs=0.05)
    assert adapter.max_segments == 3


def test_the_result_depends_on_the_seed_and_not_on_the_workers(tiny):
    first = train_adapter(EXAMPLES, tiny, SHORT, threads=1)
    assert train_adapter(EXAMPLES, tiny, SHORT, threads=2).digest == first.digest
    assert train_adapter(EXAMPLES, tiny, replace(SHORT, seed=1), threads=1).digest != first.digest


@pytest.mark.parametrize(("rank", "layers"), [(2, 1), (4, 2), (6, 3)])
def test_a_later_stage_starts_where_the_earlier_ended(tiny, trained, fp32, rank, layers):
    standstill = Recipe(rank=rank, layers=layers, learning_rate=1e-9, head_learning_rate=1e-9)
    later = train_adapter(EXAMPLES[:3], tiny, standstill, start_from=trained)
    assert later.training["loss_curve"][0] < 0.05
    assert later.training["started_from"]["digest"] == trained.digest
    for got, expected in zip(judge_pairs(PAIRS, tiny, later), judge_pairs(PAIRS, tiny, trained), strict=True):
        assert got.entailment == pytest.approx(expected.entailment, abs=1e-4)
        assert got.token_risks[0] == pytest.approx(expected.token_risks[0], abs=1e-4)


def test_an_adapter_for_another_base_is_refused(tiny, trained):
    with pytest.raises(ModelError, match="at revision other"):
        train_adapter(EXAMPLES, tiny, SHORT, start_from=replace(trained, base_revision="other"))


def test_an_interrupted_run_resumes_to_the_same_weights(tiny, tmp_path, monkeypatch):
    from factrail.tuning.lora import training

    expected = train_adapter(EXAMPLES, tiny, SHORT, threads=1)
    split_batch, steps = training.split_batch, []

    def stop_at_the_fourth_step(batch):
        steps.append(batch)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return split_batch(batch)

    monkeypatch.setattr(training, "split_batch", stop_at_the_fourth_step)
    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        train_adapter(EXAMPLES, tiny, SHORT, checkpoint=tmp_path / "run.pt", threads=1)
    resumed = train_adapter(EXAMPLES, tiny, SHORT, checkpoint=tmp_path / "run.pt", threads=1)
    assert (resumed.digest, resumed.training) == (expected.digest, expected.training)
    assert len(steps) == expected.training["steps"] + 1


def test_the_checkpoint_of_another_run_is_refused_and_kept(tiny, trained, tmp_path):
    path = tmp_path / "run.pt"
    train_adapter(EXAMPLES, tiny, SHORT, checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="differs in: examples"):
        train_adapter([*EXAMPLES[:3], replace(EXAMPLES[3], targets=(Target(0.6),))], tiny, SHORT, checkpoint=path)
    with pytest.raises(InputError, match="differs in: rank, start_from"):
        train_adapter(EXAMPLES, tiny, replace(SHORT, rank=3), start_from=trained, checkpoint=path)
    assert path.read_bytes() == before


def test_another_file_is_never_taken_for_a_checkpoint(tiny, tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text("{}\n")
    with pytest.raises(InputError, match="not a training checkpoint"):
        train_adapter(EXAMPLES, tiny, SHORT, checkpoint=path)
    with pytest.raises(StorageError, match="cannot be written"):
        train_adapter(EXAMPLES, tiny, SHORT, checkpoint=path / "run.pt")
    assert path.read_text() == "{}\n"


def test_no_examples_or_an_overlong_one_is_an_error(tiny):
    with pytest.raises(InputError, match="no examples"):
        train_adapter([], tiny, SHORT)
    with pytest.raises(LimitError, match=r"Example 5: .* 604 tokens"):
        train_adapter([*EXAMPLES, Example(Pair(" ".join(["cat"] * 600), "dog"), (Target(1),))], tiny, SHORT)

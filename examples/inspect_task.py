"""An Inspect task that scores answers against each sample's evidence.

Run it with `python` for a scripted model, or with `inspect eval inspect_task.py --model ...` for a real one.
"""

from tempfile import TemporaryDirectory

from inspect_ai import Task, eval, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, system_message

from factrail.integrations.inspect_ai import grounded

POLICY = "Shoes can be returned within 30 days. Refunds take 5 working days."
SCRIPT = {
    "How long do I have to return shoes?": "You have 30 days to return shoes.",
    "How long does a refund take?": "Refunds take 15 working days.",
}


@task
def refunds():
    return Task(
        dataset=[Sample(question, metadata={"evidence": POLICY}) for question in SCRIPT],
        solver=[system_message("Answer from this policy: {evidence}"), generate()],
        scorer=grounded(require_claims=True),
    )


def scripted(messages, *_):
    output = ModelOutput.from_content("scripted", SCRIPT[messages[-1].text])
    output.usage = ModelUsage()  # Or the mock model downloads a tokenizer to count with.
    return output


if __name__ == "__main__":
    with TemporaryDirectory() as logs:
        model = get_model("mockllm/model", custom_outputs=scripted)
        [log] = eval(refunds(), model=model, log_dir=logs, display="none", ctl_server=False)
        print("accuracy:", log.results.scores[0].metrics["accuracy"].value)
        for sample in log.samples:
            print(sample.scores["grounded"].explanation)

"""NeMo Guardrails calls `init` when it loads this folder."""

from factrail.integrations.nemo import fact_checking_action


def init(rails):
    rails.register_action(fact_checking_action())

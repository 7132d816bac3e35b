"""Multi-hop questions: a walk over the base's triples, or MeLLo's loop with an LLM."""

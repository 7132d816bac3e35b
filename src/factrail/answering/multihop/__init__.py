"""Multi-hop questions: graph search over the knowledge base's triples, or MeLLo's loop with an LLM."""

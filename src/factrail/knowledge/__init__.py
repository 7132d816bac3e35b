"""The knowledge base: a store of facts and their changes, and indexes that can be rebuilt from it."""

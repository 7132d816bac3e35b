"""Sentences, Markdown, quantities and records. No models.

`chunking.py` cuts the evidence of a check, and `pieces.py` cuts the documents of a knowledge base.
"""

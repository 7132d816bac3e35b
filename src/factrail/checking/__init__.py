"""From an answer and its evidence to a verdict. `pipeline.py` calls the stages in order."""

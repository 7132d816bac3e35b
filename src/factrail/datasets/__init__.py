"""Data for evaluation and training: the catalogue of public sets, conversion, hard negatives, probes and audits."""

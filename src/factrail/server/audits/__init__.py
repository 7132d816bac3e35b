"""Audits of uploaded logs, for the Audit page."""

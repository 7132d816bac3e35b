"""Generative models behind one protocol: OpenAI-compatible servers and local transformers models."""

from factrail.models.generators.address import hide_secrets, public_url
from factrail.models.generators.cached import fresh_replies
from factrail.models.generators.loading import load_generator
from factrail.models.generators.protocol import CutReplyError, Generator, Usage

__all__ = ["CutReplyError", "Generator", "Usage", "fresh_replies", "hide_secrets", "load_generator", "public_url"]

"""Finding the claims of an answer, and wording each so that it can be judged alone."""

from factrail.checking.claims.claim import Claim
from factrail.checking.claims.fields import find_field_claims
from factrail.checking.claims.finder import find_claims, find_finished_claims

__all__ = ["Claim", "find_claims", "find_field_claims", "find_finished_claims"]

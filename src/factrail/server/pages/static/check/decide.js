// Deciding a verdict again without the model, as `Verdict.at_threshold` does.

const WORST_FIRST = ["contradicted", "unsupported", "supported"];

export function atThreshold(verdict, threshold) {
  const claims = verdict.claims.map((claim) =>
    claim.score >= threshold ? { ...claim, status: "supported", flags: [] } : { ...claim, ...claim.if_failed },
  );
  const status = WORST_FIRST.find((worst) => claims.some((claim) => claim.status === worst)) ?? "no_claims";
  return { ...verdict, claims, status, threshold, passed: verdict.score >= threshold };
}

from claim_localization.hub_metrics.agreement import Agreement  # noqa: F401

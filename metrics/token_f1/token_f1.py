from claim_localization.hub_metrics.token_f1 import TokenF1  # noqa: F401

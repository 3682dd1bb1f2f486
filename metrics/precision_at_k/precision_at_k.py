from claim_localization.hub_metrics.precision_at_k import PrecisionAtK  # noqa: F401

from claim_localization.hub_metrics.auprc import Auprc  # noqa: F401

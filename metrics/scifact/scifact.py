from claim_localization.hub_metrics.scifact import Scifact  # noqa: F401

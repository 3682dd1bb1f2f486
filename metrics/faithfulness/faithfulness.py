from claim_localization.hub_metrics.faithfulness import Faithfulness  # noqa: F401

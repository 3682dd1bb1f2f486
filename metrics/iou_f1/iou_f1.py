from claim_localization.hub_metrics.iou_f1 import IouF1  # noqa: F401

from claim_localization.hub_metrics.sentence_roles import SentenceRoles  # noqa: F401

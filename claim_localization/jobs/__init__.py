"""Runs a pipeline over many documents: in batches, over processes, and on from where a killed run stopped.

rows = localize_documents(formats.read_documents(paths), pipe, claim="Statins reduce stroke.")
formats.write_rows("report.html", rows)
"""

from claim_localization.jobs.rows import localize_documents

__all__ = ["localize_documents"]

"""Puts a corpus, metric, model or the Space on the Hugging Face Hub.

Each public module is one kind, with `REPO_TYPE`, `default_name(source)` and `stage(source, folder, target)`. An upload
and a dry run stage the same folder.
"""

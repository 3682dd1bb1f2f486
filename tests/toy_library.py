"""A small corpus in SciFact's format whose right answers the toy NLI model knows."""

import json
import random

import toys


def paper(doc_id, phrase="", at=0, title="Field study"):
    rng = random.Random(doc_id)
    return {
        "doc_id": doc_id,
        "title": title,
        "abstract": [toys.sentence(rng, phrase if index == at else "") for index in range(4)],
    }


PAPERS = [
    paper(10),
    paper(11, toys.PLANTED, at=2),
    paper(12, toys.OTHER, at=0),
    paper(13, toys.OPPOSITE, at=1),
    paper(14, title="Statins in soil"),
]
EVIDENCE = {"11": {"label": "SUPPORT", "sentences": [2]}, "13": {"label": "CONTRADICT", "sentences": [1]}}


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return str(path)

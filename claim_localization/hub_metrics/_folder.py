"""A metric as a folder: its one-line loading script, and a card made from its own documentation."""

import re

from claim_localization.hub_metrics import load_metric

_EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)

CARD = """# {name}

{description}

## Use

```python
import evaluate

metric = evaluate.load("{location}")
```

{usage}
"""


def script(name: str) -> str:
    return f"from claim_localization.hub_metrics.{name} import {type(load_metric(name)).__name__}  # noqa: F401\n"


def card(name: str, location: str) -> str:
    """`location` is what the card tells its reader to give `evaluate.load`."""
    metric = load_metric(name)
    usage = metric.inputs_description.strip()
    if "```" not in usage:
        usage = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", usage)
    return CARD.format(name=name, description=metric.description.strip(), location=location, usage=usage)

"""Spreads batches over the processes that `accelerate launch` starts.

The first process reads, hands out the batches and writes, so other machines need neither the input nor a shared disk.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import Any

from claim_localization.errors import InputError

_SIZE_VARIABLES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE")
Work = Callable[[Any], Any]


class Team:
    """The processes of a job, which may be this one alone."""

    def __init__(self, state: Any = None) -> None:
        self.size: int = state.num_processes if state else 1
        self.rank: int = state.process_index if state else 0
        self.device = state.device if state else None

    def _broadcast(self, value: Any, sender: int) -> Any:
        """The sender's value. It travels as JSON, since torch's own way to send objects unpickles them."""
        import torch

        data = bytearray(json.dumps(value if self.rank == sender else None).encode())
        size = torch.tensor([len(data)], device=self.device)
        torch.distributed.broadcast(size, sender)
        buffer = torch.frombuffer(data.ljust(int(size))[: int(size)], dtype=torch.uint8).to(self.device)
        torch.distributed.broadcast(buffer, sender)
        return json.loads(buffer.cpu().numpy().tobytes())

    def share(self, make: Callable[[], Any]) -> Any:
        """What `make` gives in the first process. If it fails there, the others get None and are dismissed."""
        if self.size == 1:
            return make()
        value = None
        try:
            value = make() if self.rank == 0 else None
        finally:
            value = self._broadcast(value, 0)
        return value

    def _round(self, work: Work, tasks: list[Any]) -> list[dict[str, Any]]:
        try:
            outcome = {"done": work(tasks[self.rank])} if self.rank < len(tasks) else None
        except InputError as error:  # Sent on, so that the others do not wait for ever and the user gets one line.
            outcome = {"failed": str(error)}
        return [self._broadcast(outcome, rank) for rank in range(len(tasks))]

    def map(self, work: Work, tasks: Iterable[Any]) -> Iterator[Any]:
        """In the first process: the results in order, while the others `serve` with the same `work`."""
        if self.size == 1:
            yield from map(work, tasks)
            return
        tasks = iter(tasks)
        while some := list(islice(tasks, self.size)):
            for outcome in self._round(work, self._broadcast(some, 0)):
                if "failed" in outcome:
                    raise InputError(outcome["failed"])
                yield outcome["done"]

    def serve(self, work: Work) -> None:
        while tasks := self._broadcast(None, 0):
            self._round(work, tasks)

    def dismiss(self) -> None:
        if self.size > 1 and self.rank == 0:
            self._broadcast(None, 0)


@contextmanager
def joined(device: str | None = None) -> Iterator[Team]:
    if all(os.environ.get(name, "1") in ("", "1") for name in _SIZE_VARIABLES):
        yield Team()
        return
    import torch
    from accelerate import PartialState

    # The time-out is for the slowest batch, and for the others' wait while the first process reads.
    state = PartialState(cpu=device == "cpu" or not torch.accelerator.is_available(), timeout=timedelta(hours=6))
    team = Team(state)
    try:
        yield team
    except (InputError, OSError):
        team.dismiss()
        raise
    else:
        team.dismiss()
    finally:
        state.destroy_process_group()

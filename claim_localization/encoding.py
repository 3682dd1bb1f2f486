"""Texts as token windows that know their words and sentences. Training and inference share this one rule."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from claim_localization import segment
from claim_localization.errors import InputError
from claim_localization.records import Span

MAX_CHARACTERS = 1_000_000
MAX_WINDOW = 512
OVERLAP = 100
POSITION_FEATURES = 11
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Window:
    """One model input. `owners` gives each token's word, counted from `first`; -1 marks a special or claim token."""

    ids: np.ndarray
    types: np.ndarray
    owners: np.ndarray
    first: int
    sentence_of: np.ndarray  # [words]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def words(self) -> slice:
        """The words of the whole text that this window holds."""
        return slice(self.first, self.first + self.word_count)

    @property
    def word_count(self) -> int:
        return len(self.sentence_of)

    def only(self, keep: np.ndarray) -> "Window":
        """This window with the words where `keep` is false deleted."""
        kept = np.append(keep, True)[self.owners]
        return replace(self, ids=self.ids[kept], types=self.types[kept], owners=self.owners[kept])


@dataclass(frozen=True, eq=False)
class Encoded:
    """A whole text. `proxy` maps a word with no token of its own, like the "," of a ")," token, to one with one."""

    text: str
    words: np.ndarray  # [words, 2]
    sentences: tuple[Span, ...]
    sentence_of: np.ndarray  # [words]
    proxy: np.ndarray  # [words]
    windows: list[Window]

    def blend(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        """One score a word from one array a window; where windows overlap, each fades out linearly."""
        total, weight = np.zeros(len(self.words)), np.zeros(len(self.words))
        for window, values in zip(self.windows, scores, strict=True):
            ramp = np.arange(1, window.word_count + 1)
            fade = np.minimum(ramp, ramp[::-1])
            total[window.words] += fade * values
            weight[window.words] += fade
        return (total / np.maximum(weight, 1))[self.proxy]


def check_size(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")


class Encoder:
    """Cuts texts into windows for one tokenizer. In a pair the text comes first, as NLI models expect."""

    def __init__(self, tokenizer: Any, positions: int | None = None) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError("the model needs a fast tokenizer (a tokenizer.json), which gives character offsets")
        self.tokenizer = tokenizer
        # RoBERTa and its kin spend two positions on their padding offset.
        self.length = min(tokenizer.model_max_length, MAX_WINDOW, positions - 2 if positions else MAX_WINDOW)
        self.uses_types = "token_type_ids" in tokenizer.model_input_names

    def _tokenize(self, *texts: str, **options: Any) -> Any:
        # A "[SEP]" in a user's text is text. Lone surrogates, which the tokenizer refuses, keep their one position.
        clean = (_SURROGATE.sub("\ufffd", text) for text in texts)
        return self.tokenizer(*clean, split_special_tokens=True, verbose=False, **options)

    def _frame(self, claim: str | None) -> tuple[np.ndarray, np.ndarray, int]:
        """The ids and types of everything but the text, and where among them the text goes."""
        frame = self._tokenize(*(["a"] if claim is None else ["a", claim]), return_token_type_ids=True)
        is_text = np.array([part == 0 for part in frame.sequence_ids()])
        ids, types = (np.array(frame[key], dtype=np.int64)[~is_text] for key in ("input_ids", "token_type_ids"))
        if len(ids) > self.length * 3 // 4:
            raise InputError(f"the claim has {len(ids)} tokens, and this model's limit is {self.length * 3 // 4}")
        return ids, types, int(is_text.argmax())

    def __call__(
        self, text: str, claim: str | None = None, sentences: tuple[Span, ...] | None = None, apart: bool = False
    ) -> Encoded:
        """Encode a text, with `claim` in every window. With `apart`, no window holds more than one sentence."""
        check_size(text)
        frame_ids, frame_types, at = self._frame(claim)
        sentences = segment.sentences(text) if sentences is None else sentences
        words = np.array(segment.words(text), dtype=np.int64).reshape(-1, 2)
        starts = np.array([sentence.start for sentence in sentences], dtype=np.int64)
        sentence_of = np.maximum(np.searchsorted(starts, words[:, 0], side="right") - 1, 0)
        tokens = self._tokenize(text, add_special_tokens=False, return_offsets_mapping=True)
        ids = np.array(tokens["input_ids"], dtype=np.int64)
        if not len(words) or not len(ids):
            return Encoded(text, words, sentences, sentence_of, np.arange(len(words)), [])
        token_starts = np.array(tokens["offset_mapping"])[:, 0]
        owners = np.maximum.accumulate(np.minimum(np.searchsorted(words[:, 1], token_starts, "right"), len(words) - 1))
        proxy = owners[np.maximum(np.searchsorted(owners, np.arange(len(words)), side="right") - 1, 0)]

        def window(start: int, stop: int) -> Window:
            first, last = int(owners[start]), int(owners[stop - 1])
            return Window(
                np.insert(frame_ids, at, ids[start:stop]),
                np.insert(frame_types, at, np.zeros(stop - start, dtype=np.int64)),
                np.insert(np.full(len(frame_ids), -1), at, owners[start:stop] - first),
                first,
                sentence_of[first : last + 1],
            )

        cuts = [0, *(np.flatnonzero(np.diff(sentence_of[owners])) + 1 if apart else ()), len(ids)]
        room = self.length - len(frame_ids)
        windows = [window(*span) for a, b in zip(cuts, cuts[1:], strict=False) for span in _cover(a, b, room)]
        return Encoded(text, words, sentences, sentence_of, proxy, windows)

    def pad(self, windows: Sequence[Window], device: Any = "cpu") -> tuple[dict[str, torch.Tensor], torch.Tensor]:
        """Model inputs, padded on the right as RoBERTa's positions need, and the tokens' owners."""
        table = np.zeros((4, len(windows), max(map(len, windows))), dtype=np.int64)
        table[0], table[3] = self.tokenizer.pad_token_id or 0, -1
        for row, window in enumerate(windows):
            table[:, row, : len(window)] = window.ids, np.ones(len(window)), window.types, window.owners
        ids, present, types, owners = torch.from_numpy(table).to(device)
        inputs = {"input_ids": ids, "attention_mask": present}
        return inputs | ({"token_type_ids": types} if self.uses_types else {}), owners


def _cover(start: int, stop: int, room: int) -> Iterator[tuple[int, int]]:
    """The fewest equal windows of at most `room` tokens that cover the range and overlap enough."""
    overlap = min(OVERLAP, room // 4)
    count = max(1, math.ceil((stop - start - overlap) / (room - overlap)))
    stride = math.ceil((stop - start - overlap) / count)
    for index in range(count):
        yield start + index * stride, min(stop, start + (index + 1) * stride + overlap)


def batches(windows: Sequence[Window], budget: int) -> Iterator[list[int]]:
    """Indices of windows, grouped by length so that a padded batch stays within `budget` tokens."""
    batch: list[int] = []
    for index in sorted(range(len(windows)), key=lambda index: -len(windows[index])):
        # DeBERTa keeps a copy of its position table for each row, so even the shortest row has a cost.
        if batch and (len(batch) + 1) * max(len(windows[batch[0]]), 32) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def mean_by(values: torch.Tensor, groups: torch.Tensor, count: int) -> torch.Tensor:
    """The mean of the rows of `values` [n, k] in each of `count` groups. Group -1 is left out; empty ones are 0."""
    weighted = torch.cat([values.float(), values.new_ones(len(values), 1, dtype=torch.float32)], dim=1)
    totals = weighted.new_zeros(count + 1, weighted.shape[1]).index_add(0, groups + 1, weighted)[1:]
    return totals[:, :-1] / totals[:, -1:].clamp(min=1)


def sentence_positions(count: int) -> torch.Tensor:
    """How far through the text each sentence is, and which of the first and last five it is."""
    index, five = torch.arange(count)[:, None], torch.arange(5)
    return torch.cat([index / max(count - 1, 1), index == five, count - 1 - index == five], dim=1)

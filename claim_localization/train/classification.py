"""Learning labels for whole texts, or verdicts for pairs, and the head that says where they lie."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch.nn import functional
from tqdm.auto import tqdm

from claim_localization.encoding import Encoded, Window, batches
from claim_localization.judging import Judge, head_logits
from claim_localization.methods.fast import PIECE_WORDS, classify_pieces
from claim_localization.models.network import ClaimModel
from claim_localization.models.phrases import Phrases
from claim_localization.queries import Query
from claim_localization.records import NOT_ENOUGH_INFO, VERDICTS
from claim_localization.train import phrases
from claim_localization.train.examples import Example
from claim_localization.train.injection import inject
from claim_localization.train.settings import Recipe
from claim_localization.train.task import Task, best_threshold, class_weights, mean_average_precision, own_thresholds

logger = logging.getLogger(__name__)
_OTHER_LABELS_WEIGHT = 0.05  # of a teacher's scores for labels that the text does not have
_EVIDENCE_WEIGHT = 8  # Most examples have no evidence, and would leave the head little to learn from.
_TEXTS_TOGETHER = 32


class Classification(Task):
    def __init__(self, model: ClaimModel, recipe: Recipe, examples: Sequence[Example]) -> None:
        super().__init__(model, recipe)
        self.pairs, self.judge = recipe.kind == "pairs", Judge(self.classifier)
        counts = np.array([example.chance for example in examples]) @ self._gold(examples)
        if self.pairs:
            self.weights = class_weights(counts, recipe.class_weights)
        else:  # These weigh a label's positives against its negatives.
            self.weights = torch.tensor((len(examples) / np.maximum(counts, 1)) ** (0.5 * recipe.class_weights)).float()

    def _gold(self, examples: Sequence[Example]) -> np.ndarray:
        return np.array([[label in example.labels for label in self.classifier.labels] for example in examples])

    def _encode(self, example: Example) -> Encoded:
        return self.classifier.encoder(example.document.text, example.claim, example.sentences)

    def _run(self, windows: Sequence[Window]) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """Logits for each window, and the head's for each of its tokens, from batches of like length."""
        groups = list(batches(windows, self.budget))
        outputs = [
            self.model(**self.classifier.encoder.pad([windows[i] for i in g], self.model.device)[0]) for g in groups
        ]
        order = np.argsort(np.concatenate(groups))
        tokens = [row for output in outputs if output.token_logits is not None for row in output.token_logits]
        return torch.cat([output.logits for output in outputs])[order], [tokens[i] for i in order if tokens]

    def forward(self, examples: Sequence[Example], rng: random.Random) -> torch.Tensor:
        if self.recipe.injection:
            examples = [inject(example, rng, NOT_ENOUGH_INFO if self.pairs else None) for example in examples]
        texts = [self._encode(example) for example in examples]
        logits, token_logits = self._run([window for text in texts for window in text.windows])
        by_text = logits.split([len(text.windows) for text in texts])
        gold, weights = torch.from_numpy(self._gold(examples)).to(logits), self.weights.to(logits)
        if self.pairs:
            chosen = torch.stack([rows[self.judge.bearing.log_odds(rows).argmax()] for rows in by_text])
            loss = functional.cross_entropy(chosen, gold, weights)
        else:
            both = torch.cat([torch.stack([rows.amax(0) for rows in by_text]), self._from_pieces(texts, rng)])
            loss = 2 * functional.binary_cross_entropy_with_logits(both, gold.repeat(2, 1), pos_weight=weights)
        if not token_logits:
            return loss
        tokens = iter(token_logits)
        head = [
            self._head_loss(e, text, w, next(tokens))
            for e, text in zip(examples, texts, strict=True)
            for w in text.windows
        ]
        return loss + torch.stack(head).mean()

    def _from_pieces(self, texts: Sequence[Encoded], rng: random.Random) -> torch.Tensor:
        """Each text's logits, pooled from short pieces classified alone. This teaches the model to judge a piece."""
        pieces = []
        for text in texts:
            size = rng.randint(PIECE_WORDS, 2 * PIECE_WORDS)
            numbers = [(np.arange(window.word_count) + rng.randrange(size)) // size for window in text.windows]
            pieces.append([w.only(n == k) for w, n in zip(text.windows, numbers, strict=True) for k in np.unique(n)])
        logits, _ = self._run([piece for text in pieces for piece in text])
        return torch.stack([rows.logsumexp(0) - np.log(len(rows)) for rows in logits.split(list(map(len, pieces)))])

    def _marked(self, example: Example, text: Encoded) -> np.ndarray:
        """[words, outputs]: which words are evidence. A span that names none of the text's labels is for them all."""
        marked = np.zeros((len(text.words), 1 if self.pairs else len(self.classifier.labels)), dtype=bool)
        for span in example.evidence or ():
            names = [span.label] if span.label in example.labels else example.labels
            columns = [0] if self.pairs else [self.classifier.labels.index(str(name)) for name in names]
            inside = np.flatnonzero((text.words[:, 0] < span.end) & (span.start < text.words[:, 1]))
            marked[inside[:, None], columns] = True
        return marked

    def _head_loss(self, example: Example, text: Encoded, window: Window, tokens: torch.Tensor) -> torch.Tensor:
        if example.teacher is None and example.evidence is None:
            return 0 * tokens.sum()
        logits = head_logits(tokens, window, self.classifier.head)
        if example.teacher is None:
            marked = torch.from_numpy(self._marked(example, text)[window.words]).to(logits)
            weight = _EVIDENCE_WEIGHT if example.evidence else 1
            return weight * functional.binary_cross_entropy_with_logits(logits, marked)
        errors = functional.smooth_l1_loss(
            logits, torch.from_numpy(example.teacher[window.words]).to(logits), reduction="none"
        )
        weights = np.ones(1) if self.pairs else np.maximum(self._gold([example])[0], _OTHER_LABELS_WEIGHT)
        return errors.mean(0) @ torch.from_numpy(weights / weights.sum()).to(logits)

    def taught(self, examples: Sequence[Example]) -> list[Example]:
        """Give the examples that lack evidence the scores of their short pieces, classified alone, to learn from."""
        taught = []
        with self.classifier.frozen():
            for example in tqdm(examples, desc="Teacher", unit="text", delay=2, disable=None):
                if example.evidence is None:
                    text, scores = self._encode(example), []
                    for weights, logits in classify_pieces(self.classifier, text.windows, by_sentence=self.pairs):
                        scores.append(
                            (weights @ (self.judge.bearing.log_odds(logits)[:, None] if self.pairs else logits)).numpy()
                        )
                    columns = [text.blend([part[:, column] for part in scores]) for column in range(scores[0].shape[1])]
                    example = replace(example, teacher=np.stack(columns, axis=1).astype(np.float32))
                taught.append(example)
        return taught

    def _predict(self, examples: Sequence[Example]) -> tuple[np.ndarray, list[float]]:
        """Label probabilities, and for each example with evidence or a teacher, how well the head agrees with it."""
        probabilities, agreement = [], []
        with self.classifier.frozen():
            for at in range(0, len(examples), _TEXTS_TOGETHER):
                batch = examples[at : at + _TEXTS_TOGETHER]
                for example, reading in zip(
                    batch, self.judge.read([Query(e.document, e.claim) for e in batch]), strict=True
                ):
                    probabilities.append(self.judge.probabilities(reading).numpy())
                    window, head = reading.encoded.windows[0], self.judge.head(reading, 0)
                    if head is None or not (example.evidence or example.teacher is not None):
                        continue
                    marked = self._marked(example, reading.encoded)
                    if example.teacher is not None:
                        own = self._gold([example])[0]
                        marked = (example.teacher >= np.quantile(example.teacher, 0.8, axis=0)) & (
                            own[:2].any() if self.pairs else own
                        )
                    if marked[window.words].any():
                        agreement.append(mean_average_precision(marked[window.words], head.numpy()))
        # Only the two verdicts with evidence are scored, as on the SciFact leaderboard.
        return np.stack(probabilities)[:, : 2 if self.pairs else None], agreement

    def validate(self, examples: Sequence[Example]) -> float:
        probabilities, agreement = self._predict(examples)
        score = mean_average_precision(self._gold(examples)[:, : probabilities.shape[1]], probabilities)
        return float(score + np.mean(agreement)) / 2 if agreement else score

    def add_phrases(self, examples: Sequence[Example], validation: Sequence[Example]) -> None:
        """Fit a phrase model, and keep it unless the validation score falls."""
        found: Phrases | None = None
        if not self.pairs:
            found = phrases.for_labels(examples, self.classifier.labels)
        elif self.classifier.head:
            found = phrases.for_evidence(examples)
        without = self.validate(validation) if found and validation else None
        self.model.use_phrases(found)
        if without is not None:
            score = self.validate(validation)
            logger.info("With the phrase model: validation score %.4f, against %.4f without", score, without)
            self.model.use_phrases(found if score >= without else None)

    def calibrate(self, examples: Sequence[Example]) -> dict[str, float]:
        probabilities, agreement = self._predict(examples)
        gold = self._gold(examples)[:, : probabilities.shape[1]]
        threshold, f1 = best_threshold(gold, probabilities)
        self.model.config.thresholds = dict.fromkeys(VERDICTS[:2] if self.pairs else self.classifier.labels, threshold)
        if self.model.phrases and not self.pairs:  # Its vote calibrates the probabilities well enough for this.
            cuts = own_thresholds(probabilities.astype(float)).round(2)
            self.model.config.thresholds = dict(zip(self.classifier.labels, cuts.tolist(), strict=True))
            f1 = float(
                np.mean([f1_score(g, p) for g, p in zip(gold.T, (probabilities >= cuts).T, strict=True) if g.any()])
            )
        scores = {"macro_f1": f1, "mean_average_precision": mean_average_precision(gold, probabilities)}
        return scores | ({"head_auprc": float(np.mean(agreement))} if agreement else {})

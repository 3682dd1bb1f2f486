"""Tiny models, built and trained on the spot, whose right answers are known."""

import random

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

FILLER = (  # noqa: SIM905
    "the a of in we were plots samples measured during spring autumn soil water field study data from each site "
    "and with three years methods across several regions survey"
).split()
PLANTED, OPPOSITE, OTHER = "statins reduce stroke", "statins worsen stroke", "weevils eat thistles"
CLAIM = "Statins reduce stroke."
SPECIAL = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]


def tokenizer(types=True):
    words = [*SPECIAL, ".", ",", *FILLER, *sorted(set(f"{PLANTED} {OPPOSITE} {OTHER}".split()))]
    core = Tokenizer(models.WordPiece({word: index for index, word in enumerate(words)}, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    core.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    names = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token", "mask_token"), SPECIAL, strict=True))
    inputs = ["input_ids", "attention_mask"] + ["token_type_ids"] * types
    return PreTrainedTokenizerFast(tokenizer_object=core, model_max_length=128, model_input_names=inputs, **names)


def untrained(labels, family="bert", **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 130}
    sizes |= {"hidden_dim": 32} if family == "distilbert" else {"intermediate_size": 32}
    ids = {"id2label": dict(enumerate(labels)), "label2id": {label: i for i, label in enumerate(labels)}}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer()), pad_token_id=1, **ids, **sizes | settings)
    return AutoModelForSequenceClassification.from_config(config).eval()


def sentence(rng, phrase=""):
    words = rng.choices(FILLER, k=rng.randint(6, 10))
    words.insert(rng.randint(2, len(words) - 2), phrase)
    return " ".join(filter(None, words)).capitalize() + "."


def text(rng, sentences, *phrases, at=None):
    """Filler sentences, some of which hold the phrases."""
    places = dict(zip(rng.sample(range(sentences), len(phrases)) if at is None else [at], phrases, strict=True))
    return " ".join(sentence(rng, places.get(index, "")) for index in range(sentences))


def trained(labels, cases, claim=None, **settings):
    """A BERT that has learned `cases`: pairs of the phrases in a text and its target."""
    model, tokenize, rng = untrained(labels, **settings).train(), tokenizer(), random.Random(0)
    model.bert.embeddings.position_embeddings.weight.requires_grad_(False).zero_()
    optimizer = torch.optim.AdamW(model.parameters(), 5e-3)
    for step in range(150):
        batch = [cases[index % len(cases)] for index in range(24)]
        texts = [text(rng, rng.randint(max(1, len(phrases)), 2 + step // 30), *phrases) for phrases, _ in batch]
        inputs = tokenize(texts, [claim] * len(texts) if claim else None, padding=True, return_tensors="pt")
        optimizer.zero_grad()
        model(**inputs, labels=torch.tensor([target for _, target in batch])).loss.backward()
        optimizer.step()
    model.zero_grad()
    return model.eval().requires_grad_()


def save(folder, model):
    model.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return str(folder)


def role_rows(count, seed=0):
    """Rows in the shared features whose claim holds PLANTED and whose evidence holds OTHER."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        roles = rng.sample([None, None, None, "evidence", "claim"], 5)
        parts, sentences, evidence, at = [], [], [], 0
        for role in roles:
            parts.append(sentence(rng, {None: "", "claim": PLANTED, "evidence": OTHER}[role]))
            sentences.append({"start": at, "end": at + len(parts[-1])})
            evidence += [sentences[-1] | {"label": role}] if role else []
            at += len(parts[-1]) + 1
        rows.append({"id": f"{seed}-{number}", "text": " ".join(parts), "sentences": sentences, "evidence": evidence})
    return rows

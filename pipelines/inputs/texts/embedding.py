"""A vector for each text, from a pretrained model."""

import numpy as np
import pandas as pd

from pipelines.inputs.pretrained.networks import LOCAL_AND_SAFE, running
from pipelines.inputs.pretrained.source import Source
from pipelines.inputs.texts.ngrams import MOST_CHARACTERS
from pipelines.progress import Progress

MOST_TOKENS = 256  # the n-grams read the rest
BATCH_CHARACTERS, BATCH_TEXTS = 8000, 128


def embed_texts(texts: pd.Series, source: Source, progress: Progress) -> np.ndarray:
    """Of length 1, or 0 for an empty text."""
    places, distinct = pd.factorize(texts.str.strip().str[:MOST_CHARACTERS])
    lengths = distinct.str.len().to_numpy()
    order, parts, done = np.argsort(-lengths, kind="stable"), [], 0  # texts of like length need no padding
    with running(source) as network:
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(source.folder, **LOCAL_AND_SAFE)
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        limits = {
            "padding": True,
            "truncation": True,
            "max_length": min(MOST_TOKENS, tokenizer.model_max_length),
        }
        by_first_token = source.settings("1_Pooling/config.json").get("pooling_mode_cls_token")
        while done < len(order):
            progress(done / len(order), f"embedding {texts.name}: text {done + 1:,} of {len(order):,}")
            batch = order[
                done : done + np.clip(BATCH_CHARACTERS // (1 + lengths[order[done]]), 8, BATCH_TEXTS)
            ]
            tokens = tokenizer(
                distinct[batch].tolist(), return_tensors="np", return_token_type_ids=True, **limits
            )
            states = network(tokens)
            if states.ndim == 3:
                states = (
                    states[:, 0]
                    if by_first_token
                    else np.einsum("rtd,rt->rd", states, tokens["attention_mask"])
                )
            parts.append(states.astype(np.float32))
            done += len(batch)
    vectors = np.vstack(parts)[np.argsort(order)]
    vectors *= ((lengths > 0) / np.linalg.norm(vectors, axis=1).clip(1e-9))[:, None]
    return vectors[places]

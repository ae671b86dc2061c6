"""Give each test a folder of made-up data, and tiny random models. No network."""

import csv
import itertools
import os
from pathlib import Path

import coursekit  # noqa: F401  It stops a Python that is too old, with a clear line.

os.environ["HF_HUB_OFFLINE"] = "1"  # It is read on import.

import pytest
import tokenizers
import torch
import transformers

from study.config import load_config
from study.data import load_dataset

TOP = Path(__file__).parents[1]
THINGS = [
    "film",
    "book",
    "song",
    "meal",
    "game",
    "play",
    "room",
    "trip",
    "shop",
    "park",
]
MOODS = {"lovely": "good", "fine": "good", "awful": "bad", "dull": "bad", "poor": "bad"}
ADVERBS = ["very", "quite", "rather", "so"]
ROWS = [
    {
        "text": f"{thing} {adverb} {mood}",
        "label": MOODS[mood],
        "thing": thing,
        "swapped": f"{mood} {thing}",
    }
    for thing, adverb, mood in itertools.product(THINGS, ADVERBS, MOODS)
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(TOP), prepend=os.pathsep)
    with open("toy.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ROWS[0])
        writer.writeheader()
        writer.writerows(ROWS)
    return tmp_path


@pytest.fixture
def study():
    """Return a function that writes study.toml from its pieces, and loads it."""

    def write(
        methods="a.kind = 'trivial'", task="classification", top="seeds = [1]", **data
    ):
        target = "label" if task == "classification" else "swapped"
        data = {"source": "'toy.csv'", "input": "'text'", "target": repr(target)} | data
        lines = ["question = 'Why?'", f"task = '{task}'", top, "[data]"]
        lines += [f"{key} = {value}" for key, value in data.items()]
        path = Path("study.toml")
        path.write_text("\n".join([*lines, "[methods]", methods]), encoding="utf-8")
        config = load_config(path)
        return config, load_dataset(config)

    return write


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Save a tiny model of each family, and map its name to its folder."""
    words = ["<pad>", "</s>", "<unk>", "good", "bad", ":", *THINGS, *ADVERBS, *MOODS]
    shared = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    made = {
        "gpt2": transformers.GPT2LMHeadModel(
            transformers.GPT2Config(
                n_embd=32,
                n_layer=1,
                n_head=2,
                n_positions=64,
                bos_token_id=1,
                initializer_range=0.2,
                resid_pdrop=0.0,
                embd_pdrop=0.0,
                attn_pdrop=0.0,
                **shared,
            )
        ),
        "t5": transformers.T5ForConditionalGeneration(
            transformers.T5Config(
                d_model=32,
                d_kv=16,
                d_ff=64,
                num_layers=1,
                num_heads=2,
                dropout_rate=0.0,
                decoder_start_token_id=0,
                **shared,
            )
        ),
        "bert": transformers.BertModel(
            transformers.BertConfig(
                hidden_size=32,
                num_hidden_layers=1,
                num_attention_heads=2,
                intermediate_size=32,
                **shared,
            )
        ),
    }
    # As T5 starts out, its frozen embeddings drown whatever an adapter adds.
    made["t5"].shared.weight.data *= 0.2
    made["t5"].decoder.final_layer_norm.weight.data *= 10
    folders = {name: tmp_path_factory.mktemp(name) for name in made}
    for name, model in made.items():
        model.save_pretrained(folders[name])
        _tokenizer(words, adds_end=name == "t5").save_pretrained(folders[name])
    return {name: path.as_posix() for name, path in folders.items()}


def _tokenizer(words, adds_end):
    vocabulary = {word: number for number, word in enumerate(words)}
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    if adds_end:
        core.post_processor = tokenizers.processors.TemplateProcessing(
            single="$A </s>", special_tokens=[("</s>", 1)]
        )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )

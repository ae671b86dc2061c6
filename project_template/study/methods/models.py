"""Give three families of pretrained model one face: `arguments` and `predict`."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

from coursekit.errors import Problem
from study.config import Pretrained
from study.data import Example

_IGNORED = -100  # Transformers leaves a position with this label out of the loss.


def is_encoder(name: str) -> bool:
    """Say whether a model only reads, as BERT does, and cannot write."""
    config = load(transformers.AutoConfig, name)
    is_masked = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return is_masked and not config.is_encoder_decoder


class Model:
    """What the families share. Training replaces `model` with one that wraps it."""

    model: Any
    peft_task: str

    def __init__(self, settings: Pretrained, labels: list[str]) -> None:
        self.settings = settings
        self.labels = labels
        self.tokenizer = load(transformers.AutoTokenizer, settings.model)
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token

    def arguments(self, examples: list[Example]) -> dict[str, Any]:
        """Return what makes `model(**arguments).loss` the loss on these examples."""
        raise NotImplementedError

    def answer(self, inputs: list[str]) -> list[str]:
        raise NotImplementedError

    @torch.inference_mode()
    def predict(self, inputs: list[str]) -> list[str]:
        self.model.eval()
        # Texts of like length share a batch, so that little work goes on padding.
        texts = sorted(dict.fromkeys(inputs), key=len)
        size = self.settings.batch_size
        answers: list[str] = []
        starts = range(0, len(texts), size)
        for start in tqdm(starts, "predicting", leave=False, disable=None):
            answers += self.answer(texts[start : start + size])
        found = dict(zip(texts, answers, strict=True))
        return [found[text] for text in inputs]


class Classifier(Model):
    """An encoder such as BERT, with a new layer that scores the labels."""

    peft_task = "SEQ_CLS"

    def __init__(self, settings: Pretrained, labels: list[str]) -> None:
        super().__init__(settings, labels)
        self.model = load(
            transformers.AutoModelForSequenceClassification,
            settings.model,
            dtype=settings.dtype,
            num_labels=len(labels),
            ignore_mismatched_sizes=True,
        )

    def arguments(self, examples: list[Example]) -> dict[str, Any]:
        right = [self.labels.index(example.target) for example in examples]
        batch = self._encode([example.input for example in examples])
        return {**batch, "labels": torch.tensor(right, device=self.model.device)}

    def answer(self, inputs: list[str]) -> list[str]:
        best = self.model(**self._encode(inputs)).logits.argmax(dim=-1)
        return [self.labels[index] for index in best.tolist()]

    def _encode(self, inputs: list[str]) -> Any:
        most = min(self.settings.max_input_tokens, self.tokenizer.model_max_length)
        return self.tokenizer(
            inputs, padding=True, truncation=True, max_length=most, return_tensors="pt"
        ).to(self.model.device)


class Writer(Model):
    """A decoder such as GPT-2, or an encoder-decoder such as T5.

    It writes its answer greedily. To classify, it is only allowed to write a label.
    """

    def __init__(
        self, settings: Pretrained, labels: list[str], shots: Sequence[Example] = ()
    ) -> None:
        super().__init__(settings, labels)
        config = load(transformers.AutoConfig, settings.model)
        self.is_decoder = not config.is_encoder_decoder
        self.peft_task = "CAUSAL_LM" if self.is_decoder else "SEQ_2_SEQ_LM"
        family = AutoModelForCausalLM if self.is_decoder else AutoModelForSeq2SeqLM
        self.model = load(family, settings.model, dtype=settings.dtype)
        # A model brings habits, such as sampling, that a study must not inherit.
        self.model.generation_config = transformers.GenerationConfig(
            decoder_start_token_id=self.model.generation_config.decoder_start_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        self.context = getattr(config, "max_position_embeddings", float("inf"))
        self.preamble = "".join(f"{self._ask(e.input)} {e.target}\n\n" for e in shots)
        self.label_of = {tuple(self._answer_ids(label)): label for label in labels}
        if len(self.label_of) < len(labels):
            raise Problem(
                f"The tokenizer of {settings.model} cannot tell some labels apart. "
                "Give them other names with `rename` in [data]."
            )
        self.longest = max(map(len, self.label_of), default=settings.max_output_tokens)

    def arguments(self, examples: list[Example]) -> dict[str, Any]:
        prompts = self._encode([example.input for example in examples])
        ids = [self._answer_ids(example.target)[: self.longest] for example in examples]
        answers = self.tokenizer.pad(
            {"input_ids": ids}, padding_side="right", return_tensors="pt"
        ).to(self.model.device)
        wanted = answers.input_ids.where(answers.attention_mask.bool(), _IGNORED)
        if not self.is_decoder:
            return {**prompts, "labels": wanted}
        # Prompts end, and answers begin, in one column. So the model need only score
        # its vocabulary from the prompts' last token on, which saves time and memory.
        joined = {key: torch.hstack([prompts[key], answers[key]]) for key in answers}
        return {
            **joined,
            "position_ids": (joined["attention_mask"].cumsum(dim=1) - 1).clamp(min=0),
            "logits_to_keep": 1 + wanted.shape[1],
            "labels": torch.nn.functional.pad(wanted, (1, 0), value=_IGNORED),
        }

    def answer(self, inputs: list[str]) -> list[str]:
        prompts = self._encode(inputs)
        start = prompts.input_ids.shape[1] if self.is_decoder else 1
        end = self.tokenizer.eos_token_id

        def towards_a_label(_: int, so_far: torch.Tensor) -> list[int]:
            begun = tuple(so_far[start:].tolist())
            at = len(begun)
            fitting = [ids for ids in self.label_of if ids[:at] == begun != ids]
            return [ids[at] for ids in fitting] or [end]

        written = self.model.generate(
            **prompts,
            max_new_tokens=self.longest,
            prefix_allowed_tokens_fn=towards_a_label if self.labels else None,
        )[:, start:].tolist()
        if self.labels:
            return [self.label_of[tuple(ids[: ids.index(end) + 1])] for ids in written]
        return [
            self.tokenizer.decode(ids, skip_special_tokens=True).strip()
            for ids in written
        ]

    def _ask(self, text: str) -> str:
        """Put a text into the prompt. A long text is cut, but never the prompt."""
        ids = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        if len(ids) > self.settings.max_input_tokens:
            text = self.tokenizer.decode(ids[: self.settings.max_input_tokens])
        choices = " or ".join([", ".join(self.labels[:-1]), *self.labels[-1:]])
        prompt = self.settings.prompt.replace("{labels}", choices)
        return prompt.replace("{input}", text)

    def _encode(self, inputs: list[str]) -> Any:
        prompts = self.tokenizer(
            [self.preamble + self._ask(text) for text in inputs],
            padding=True,
            padding_side="left" if self.is_decoder else "right",
            return_token_type_ids=False,
            return_tensors="pt",
        )
        if (needed := prompts.input_ids.shape[1] + self.longest) > self.context:
            raise Problem(
                f"A prompt and its answer take {needed} tokens, but the model reads "
                f"{self.context}. Lower `shots` or `max_input_tokens`."
            )
        return prompts.to(self.model.device)

    def _answer_ids(self, text: str) -> list[int]:
        if not self.is_decoder:
            return self.tokenizer(text_target=text).input_ids
        ids = self.tokenizer.encode(f" {text}", add_special_tokens=False)
        return [*ids, self.tokenizer.eos_token_id]


def load(kind: Any, name: str, **options: object) -> Any:
    try:
        return kind.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise Problem(f'Cannot load the model "{name}": {error}') from error

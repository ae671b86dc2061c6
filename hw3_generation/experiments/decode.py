"""Type a prompt, see what each of your decoders makes of it, and draw the beam."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from coursekit.errors import Problem
from coursekit.lab import Lab

from ..beam_search import beam_search
from ..greedy import sequence_log_prob
from ..sampling import check_settings
from . import pretrained
from .beam_tree import draw_tree
from .cached_model import CachedModel, Remembering, check_fits
from .decoders import Settings, decoders, perplexity, scored, try_the_parts
from .openings import openings
from .pretrained import Model, Tokenizer

DEFAULT_PROMPT = "The best way to learn a new language is to"
WIDEST, MOST_STEPS = 16, 200  # Every answer of the model is kept in memory.


def add_options(parser: ArgumentParser) -> None:
    pretrained.add_options(parser)
    parser.add_argument("--prompt", help="the text to continue; it may be empty")
    for name, default, meaning in (
        ("steps", 24, "the most new tokens"),
        ("width", Settings.width, "the width of the beam"),
        ("temperature", Settings.temperature, "for sampling with a temperature"),
        ("k", Settings.k, "for top-k sampling"),
        ("p", Settings.p, "for top-p sampling"),
    ):
        described = f"{meaning} (default: {default})"
        parser.add_argument(
            f"--{name}", type=type(default), default=default, help=described
        )


def run(lab: Lab) -> None:
    options = lab.options
    settings = read_settings(options)
    try_the_parts()
    network, tokenizer = pretrained.load_causal(lab)
    if options.text:
        [opening] = openings(lab, tokenizer, 1, prompt_length=20, sequel_length=0)
        compare(lab, network, tokenizer, settings, tokenizer.decode(opening.prompt))
    elif options.prompt is not None or options.tiny or not sys.stdin.isatty():
        text = DEFAULT_PROMPT if options.prompt is None else options.prompt
        compare(lab, network, tokenizer, settings, text)
    else:
        for text in typed_prompts():
            try:
                compare(lab, network, tokenizer, settings, text)
            except Problem as problem:
                print(problem)


def read_settings(options: Namespace) -> Settings:
    if options.text and options.prompt is not None:
        raise Problem("Give either --prompt or --text, not both.")
    for name, most in (("width", WIDEST), ("steps", MOST_STEPS)):
        if not 1 <= getattr(options, name) <= most:
            raise Problem(f"--{name} must be from 1 to {most}.")
    try:
        check_settings(options.temperature, options.k, options.p)
    except ValueError as error:
        raise Problem(str(error)) from error
    return Settings(options.width, options.temperature, options.k, options.p)


def typed_prompts() -> Iterator[str]:
    with suppress(EOFError):
        while (text := input("\nType a prompt, or q to quit:\n> ")).strip() != "q":
            yield text


def encode(tokenizer: Tokenizer, text: str) -> list[int]:
    """An empty prompt is the end token, after which a new document begins."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Problem("The prompt is not UTF-8 text.") from error
    return tokenizer.encode(text) or [tokenizer.eos_token_id]


def spelled(tokenizer: Tokenizer, tokens: list[int]) -> str:
    """Spell out what cannot be seen, such as a line break or half a character."""
    text = tokenizer.decode(tokens).replace("\N{REPLACEMENT CHARACTER}", "(bytes)")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def compare(
    lab: Lab, network: Model, tokenizer: Tokenizer, settings: Settings, text: str
) -> None:
    prompt, end_id = encode(tokenizer, text), tokenizer.eos_token_id
    steps = lab.size(lab.options.steps, tiny=2)
    check_fits(network, len(prompt) + steps - 1)  # The last token is never read.
    model = Remembering(CachedModel(network))

    # This search comes first, so the rows that the model has seen are just its beams.
    found = beam_search(model, prompt, end_id, settings.width, steps)
    results = [tuple(map(int, each.tokens)) for each in found]
    title = "The beam: each box has a token, and the log probability up to it"
    with lab.plot("decode", title, size=(13, 1.6 + 0.6 * settings.width)) as [panel]:
        draw_tree(
            panel,
            kept=[row[len(prompt) :] for row in model.answers] + results,
            answer=results[0],
            log_prob=lambda path: float(sequence_log_prob(model, prompt, list(path))),
            spelled=lambda token: spelled(tokenizer, [token]),
        )

    rows = []
    for name, decoder in decoders(settings).items():
        new = scored(model, prompt, decoder(model, prompt, end_id, steps))
        written = spelled(tokenizer, new.tokens)
        rows.append((name, sum(new.log_probs), perplexity([new]), written))
    header = ["decoder", "log probability", "perplexity", "continuation"]
    lab.table(f'After "{spelled(tokenizer, prompt)}"', header, rows)

"""The one training loop: seeded, on the best device, and able to resume."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from coursekit.checkpoints import Checkpoint
from coursekit.errors import Problem

SECONDS_BETWEEN_CHECKPOINTS = 20


@dataclass(frozen=True)
class Schedule:
    """The learning rate climbs for `warmup` of the steps, then falls in a line to 0."""

    steps: int
    learning_rate: float
    warmup: float = 0.05
    weight_decay: float = 0.0
    evaluations: int = 10  # How many, evenly spaced. The last is after the last step.
    seed: int = 0

    def rate_at(self, step: int) -> float:
        climb = (step + 1) / max(self.warmup * self.steps, 1)
        return self.learning_rate * min(climb, 1) * (1 - step / self.steps)

    def evaluated_steps(self) -> set[int]:
        """Return the numbers of steps after which the model is evaluated."""
        turns = range(1, self.evaluations + 1)
        return {math.ceil(self.steps * turn / self.evaluations) for turn in turns}


@dataclass
class History:
    losses: list[float] = field(default_factory=list)  # One for each step.
    evaluations: dict[int, float] = field(default_factory=dict)  # By steps taken.


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def clip_to_unit_norm(parameters: list[nn.Parameter]) -> object:
    return nn.utils.clip_grad_norm_(parameters, max_norm=1.0)


def train(
    model: nn.Module,
    draw_batch: Callable[[], Sequence[Tensor]],
    loss_of: Callable[..., Tensor],
    schedule: Schedule,
    *,
    evaluate: Callable[[], float] | None = None,
    clip: Callable[[list[nn.Parameter]], object] = clip_to_unit_norm,
    checkpoint: Checkpoint | None = None,
    device: torch.device | None = None,
    label: str = "Training",
) -> History:
    """Minimise `loss_of(*draw_batch())` with AdamW, and leave `model` in eval mode.

    torch's and Python's generators are seeded anew at each step. So if `draw_batch`
    takes its randomness from those, a resumed run equals an unbroken one.
    """
    device = device or best_device()
    model.to(device)
    parameters = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(
        parameters, weight_decay=schedule.weight_decay, fused=True
    )
    history = History()
    if checkpoint:
        checkpoint = replace(checkpoint, key=f"{checkpoint.key} {schedule}")
        if saved := checkpoint.load():
            model.load_state_dict(saved["model"])
            optimizer.load_state_dict(saved["optimizer"])
            history = History(**saved["history"])
            tqdm.write(f"{label}: resuming after step {len(history.losses)}.")
    last_saved = time.monotonic()
    steps, done = schedule.steps, len(history.losses)
    due = schedule.evaluated_steps()
    left = range(done, steps)
    bar = tqdm(left, label, steps, initial=done, leave=False, disable=None)
    for step in bar:
        random.seed(f"{schedule.seed} {step}")
        torch.manual_seed(random.getrandbits(32))
        model.train()
        loss = loss_of(*(tensor.to(device) for tensor in draw_batch()))
        if not math.isfinite(loss.item()):
            raise Problem(
                f"{label}: the loss is {loss.item()} at step {step + 1}. "
                "Do the public tests pass?"
            )
        optimizer.zero_grad()
        loss.backward()
        clip(parameters)
        optimizer.param_groups[0]["lr"] = schedule.rate_at(step)
        optimizer.step()
        history.losses.append(loss.item())
        bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if evaluate and step + 1 in due:
            model.eval()
            with torch.no_grad():
                history.evaluations[step + 1] = float(evaluate())
        overdue = time.monotonic() - last_saved >= SECONDS_BETWEEN_CHECKPOINTS
        if checkpoint and (overdue or step + 1 == steps):
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            checkpoint.save(state | {"history": asdict(history)})
            last_saved = time.monotonic()
    model.eval()
    # What comes after is seeded too, whether or not any step was left to take.
    random.seed(schedule.seed)
    torch.manual_seed(schedule.seed)
    return history

"""Runs are recorded, test is kept back, and several processes agree with one."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from study import runs
from study.runs import RUNS, best_on_dev, trials
from study.sweep import sweep

TUNED = "a = {kind = 'trivial', guess = ['input', 'commonest']}"
TWO_PROCESSES = """
import accelerate, study.__main__, study.methods.lora, study.sweep
accelerate.debug_launcher(study.__main__.main, (["run"],), num_processes=2)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="for Linux machines")


def test_only_the_best_setting_meets_test_and_only_on_request(study):
    config, dataset = study(TUNED)
    sweep(config, dataset)
    assert len(list(RUNS.rglob("dev.json"))) == 2 and not list(RUNS.rglob("test.json"))
    sweep(config, dataset, test=True)
    [path] = RUNS.rglob("test.json")
    assert json.loads(path.read_bytes())["settings"]["guess"] == "commonest"


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_record_says_what_made_it(study):
    config, dataset = study(top="seeds = [7]")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["commit", "--allow-empty", "--no-gpg-sign", "-m", "Go"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    sweep(config, dataset)
    record = json.loads(next(RUNS.rglob("dev.json")).read_bytes())
    assert record["config"] == config.text and record["seed"] == 7
    assert record["commit"] == subprocess.getoutput("git rev-parse HEAD")
    assert record["uncommitted_changes"] == ["?? study.toml"]
    assert torch.__version__.startswith(record["packages"]["torch"])
    assert record["predictions"] == {e.id: "bad" for e in dataset.splits["dev"]}
    assert set(record["metrics"]) == {"macro_f1", "accuracy"}


def test_other_data_settings_or_code_make_another_run(study, folder, monkeypatch):
    def place(more="", **pieces):
        config, dataset = study(f"a = {{kind = 'lora', model = 'x' {more}}}", **pieces)
        return trials(config, dataset, config.methods["a"])[0].runs[0].folder

    code = shutil.copytree(runs._METHODS, folder / "methods")
    monkeypatch.setattr(runs, "_METHODS", code)
    first = place()
    (code / "linear.py").write_text("# LoRA does not use this.", encoding="utf-8")
    assert first == place(slices="['thing']")
    assert first not in (place(", rank = 1"), place(most="{train = 50}"))
    (code / "models.py").write_text("# It does use this.", encoding="utf-8")
    assert first != place()


@on_linux
def test_two_processes_train_the_model_that_one_does(study, models):
    config, dataset = study(f"a = {{kind = 'lora', model = '{models['gpt2']}'}}")
    [run] = trials(config, dataset, config.methods["a"])[0].runs
    alone = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, "-c", TWO_PROCESSES], env=alone, check=True)
    assert json.loads((run.folder / "compute.json").read_bytes())[0]["processes"] == 2
    weights = run.folder / "adapter/adapter_model.safetensors"
    by_two, answers = load_file(weights), run.predictions("dev")
    RUNS.rename("by_two")
    sweep(config, dataset)
    torch.testing.assert_close(load_file(weights), by_two, atol=1e-4, rtol=0)
    assert run.predictions("dev") == answers


@on_linux
def test_a_sweep_through_submitit(study):
    config, dataset = study()
    sweep(config, dataset, place="local")
    assert best_on_dev(trials(config, dataset, config.methods["a"])).score("dev") > 0
    assert "working on dev" in next(RUNS.rglob("*.out")).read_text(encoding="utf-8")

"""Fetching, building and keeping local models."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from caches import KERNELS, cache_with
from checkpoints import SMALL, tiny_checkpoint
from probing import rows_along

from decidedly.engine.building import built_model
from decidedly.engine.builds import builds_folder
from decidedly.engine.engine import Engine
from decidedly.progress import quietly

QUICK = ["Hello?", "--max-words", "2", "--set", "vocabulary_size=50", "--set", "lookup_rounds=0"]


@pytest.fixture
def folder(tmp_path, empty_cache):
    return tiny_checkpoint(tmp_path / "tiny")


def test_a_folder_is_built_once_with_progress_then_listed_and_removed(cli, folder):
    first, second = (cli("say", *QUICK, "--model", f"local:{folder}") for _ in range(2))
    assert first.out == second.out != ""
    assert "Building" in first.err
    assert "Building" not in second.err
    assert len(cli("models").out.splitlines()) == 6
    (folder / "notes.txt").write_text("The folder has changed since.")
    assert "Freed" in cli("models", "remove", f"local:{folder}").err
    assert not list(Path("cache/graphs").iterdir())
    assert (folder / "model.safetensors").exists()


def test_an_interrupted_build_leaves_nothing_broken(folder):
    def interrupt(activity, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built_model(str(folder), interrupt)
    assert rows_along(Engine(str(folder)), "Hello").sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert not list(builds_folder(str(folder)).glob("*.partial"))


def test_two_runs_at_once_build_once(folder):
    command = [sys.executable, "-m", "decidedly", "models", "fetch", f"local:{folder}"]
    runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    logs = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sum("Building" in log for log in logs) == 1


def test_a_built_model_starts_with_no_hub_and_a_missing_one_says_so(tmp_path):
    built_model(SMALL, quietly)
    no_hub = os.environ | {"HF_ENDPOINT": "http://127.0.0.1:9", "HF_HOME": str(tmp_path)}

    def fetch(name, **more):
        command = [sys.executable, "-m", "decidedly", "models", "fetch", name]
        return subprocess.run(command, env=no_hub | more, capture_output=True, text=True)

    assert fetch("small").returncode == 0
    missing = fetch("local:someone/something", HF_HUB_OFFLINE="1")  # spares the hub's retries
    assert missing.returncode == 1
    assert missing.stderr.splitlines()[-1].startswith("error: Cannot download someone/something")


def test_another_architecture_is_named(cli, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    assert cli("talk", "Hi?", "--model", f"local:{tmp_path}").refuses("'gpt2'", "Llama")


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("harm", ["missing", "cut short"])
def test_a_damaged_folder_names_its_file(cli, folder, name, harm):
    path = folder / name
    if harm == "missing":
        path.unlink()
    else:
        os.truncate(path, 60)
    assert cli("models", "fetch", f"local:{folder}").refuses(name)


def test_a_build_with_any_file_cut_short_or_gone_is_made_again(cli, folder):
    build = built_model(str(folder), quietly)
    sizes = {path: path.stat().st_size for path in build.iterdir()}
    for number, path in enumerate(sorted(filter(sizes.get, sizes))):
        if number % 2:
            os.truncate(path, sizes[path] // 2)
        else:
            path.unlink()
        assert "Building" in cli("models", "fetch", f"local:{folder}").err
        assert path.stat().st_size == sizes[path]


def test_a_build_is_the_same_whatever_the_cpus_blas(folder, tmp_path):
    """The manifest holds each file's checksum."""

    def manifest(core):
        cache = cache_with(tmp_path / core, KERNELS)
        script = (
            "import sys; from decidedly.engine.building import built_model\n"
            "build = built_model(sys.argv[1], lambda *progress: None)\n"
            "print((build / 'contents.json').read_text())"
        )
        environment = os.environ | {"DECIDEDLY_CACHE": cache, "OPENBLAS_CORETYPE": core}
        printed = subprocess.check_output([sys.executable, "-c", script, folder], env=environment)
        return json.loads(printed)

    assert manifest("Haswell") == manifest("Sandybridge")


@pytest.mark.parametrize(
    ("ending", "refused"),
    [("<think>\n", True), ("[THINK]", True), ("<think>\n\n</think>\n", False)],
)
def test_a_model_that_always_thinks_is_refused(cli, folder, ending, refused):
    template = "{% for turn in messages %}{{ turn.content }}{% endfor %}assistant: {{ ENDING }}"
    (folder / "chat_template.jinja").write_text(template.replace("ENDING", json.dumps(ending)))
    outcome = cli("ask", "Hello.", "--yes-no", "Is it polite?", "--model", f"local:{folder}")
    assert outcome.status == (2 if refused else 0)
    assert ("always thinks" in outcome.err) == refused


def test_a_new_build_replaces_those_of_earlier_releases(folder):
    earlier, later = (builds_folder(str(folder)) / name for name in ("int8-v2", "int8-v9"))
    earlier.mkdir(parents=True)
    later.mkdir()
    built_model(str(folder), quietly)
    assert (earlier.exists(), later.exists()) == (False, True)


def test_one_changed_bit_in_a_build_is_found_and_put_right(cli, folder):
    weights = built_model(str(folder), quietly) / "panels.bin"
    original = weights.read_bytes()
    weights.write_bytes(original[:5000] + bytes([original[5000] ^ 1]) + original[5001:])
    outcome = cli("say", *QUICK, "--model", f"local:{folder}")
    assert outcome.status == 0
    assert "is damaged, so it is made again" in outcome.err
    assert weights.read_bytes() == original


def test_the_same_command_and_seed_give_the_same_reply():
    command = [
        sys.executable,
        "-m",
        "decidedly",
        "talk",
        "Can fish swim?",
        "--model",
        "local:small",
        "--seed",
        "7",
        "--json",
    ]
    runs = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    first, second = (json.loads(run)["words"] for run in runs)
    assert first == second != []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_goes_on_with_the_loaded_model():
    script = """
import multiprocessing, decidedly
def ask(text):
    question = {"type": "choice", "criteria": dict.fromkeys("abcdefghij")}
    return decidedly.ask(text, {"q": question}, model="local:small").answers["q"].probability
ask("The first.")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(ask, ["The second."]).get(60) == [ask("The second.")])
"""
    environment = os.environ | {"DECIDEDLY_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"True\n"

"""The hub's real client against a hub on loopback, with Xet and without."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from checkpoints import SMALL, tiny_checkpoint
from fake_hub import COMMIT, FakeHub
from filelock import FileLock
from huggingface_hub import constants, file_download
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from decidedly.hub.downloads import fetch
from decidedly.hub.pins import PINNED
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.models.built_in import BUILT_IN
from decidedly.models.installed import opens_without_download
from decidedly.models.model import Model
from decidedly.models.versions import revision_of
from decidedly.progress import quietly

CACHE = Path("home/hub")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with FakeHub(tiny_checkpoint(tmp_path / "tiny")) as server:
        server.stand_in(monkeypatch, CACHE.resolve())
        monkeypatch.setenv("DECIDEDLY_CACHE", "built")
        yield server


@pytest.fixture(params=["plain", "xet"])
def layout(request, hub, monkeypatch):
    """Only Xet's transfer is scripted. Its bars and its layout on disk are the client's own."""

    def transfer(*, incomplete_path, expected_size, tqdm_class, **rest):
        shutil.copyfile(hub.folder / "model.safetensors", incomplete_path)
        with XetDownloadProgressReporter(
            reconstruction_desc="", total=expected_size, log_level=0, tqdm_class=tqdm_class
        ) as bars:
            for received, written in [(0.3, 0.1), (0.6, 0.2), (0.8, 1)]:
                report = SimpleNamespace(
                    total_bytes=expected_size,
                    total_bytes_completed=written * expected_size,
                    total_transfer_bytes_completed=received * expected_size,
                    total_bytes_completion_rate=None,
                    total_transfer_bytes_completion_rate=None,
                )
                bars.update_progress(report)

    monkeypatch.setattr(file_download, "xet_get", transfer)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", request.param == "plain")
    return request.param


def large_files():
    return [path for path in CACHE.rglob("*") if path.lstat().st_size > 1e6]


def test_removing_frees_the_weights_but_not_those_of_a_fork(cli, layout):
    for name in ("local:some/model", "local:some/fork"):
        assert cli("models", "fetch", name).status == 0
    assert (CACHE / "blobs").exists() == (layout == "xet")
    cli("models", "remove", "local:some/fork", "--download")
    assert (CACHE / "models--some--model/snapshots" / COMMIT / "model.safetensors").exists()
    held = sum(path.stat().st_size for path in [*large_files(), *Path("built").rglob("*.*")])
    assert (
        f"Freed {held / 1e6:.0f} MB"
        in cli("models", "remove", "local:some/model", "--download").err
    )
    assert not large_files()


def test_the_shared_download_is_removed_only_when_asked(cli, hub):
    cli("models", "fetch", "local:some/model")
    downloaded = large_files()
    assert "Add --download" in cli("models", "remove", "local:some/model").err
    assert large_files() == downloaded != []
    assert not list(Path("built").rglob("panels.bin"))


def test_it_is_known_without_the_hub_whether_a_model_needs_a_download(cli, hub):
    model = Model("local:some/model")
    fetch("some/model", "tokenizer.json", quietly)
    assert not opens_without_download(model)
    assert not opens_without_download(Model("embed"))
    cli("models", "fetch", model.name)
    cli("models", "remove", model.name)
    hub.paths.clear()
    assert opens_without_download(model)
    assert opens_without_download(Model("jev"))
    assert hub.paths == []


def test_a_damaged_download_is_fetched_again_before_it_is_built(cli, hub):
    cli("models", "fetch", "local:some/model")
    cli("models", "remove", "local:some/model")
    weights = CACHE / "models--some--model/snapshots" / COMMIT / "model.safetensors"
    original = weights.read_bytes()
    weights.resolve().chmod(0o600)
    weights.write_bytes(original[:-1] + bytes([original[-1] ^ 1]))
    assert "is damaged" in cli("models", "fetch", "local:some/model").err
    assert weights.read_bytes() == original


def test_a_mirror_without_the_pinned_commit_is_named_for_what_it_served(cli, hub, monkeypatch):
    monkeypatch.setitem(PINNED, "some/model", "a" * 40)
    model = Model("local:some/model")
    assert revision_of(model, quietly) == COMMIT
    cli("models", "fetch", model.name)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert revision_of(model, quietly) == COMMIT
    cli("models", "remove", model.name)
    assert cli("models", "fetch", model.name).status == 0


def test_progress_is_one_line_that_never_goes_back(layout):
    seen = []
    fetch("some/model", "model.safetensors", lambda *step: seen.append(step))
    activities, done, totals = zip(*seen[1:], strict=True)
    assert set(activities) == {"Downloading model.safetensors (13 MB)"}
    assert list(done) == sorted(done)
    assert done[-1] == pytest.approx(totals[-1])


def test_a_damaged_build_is_made_again_with_no_call_to_the_hub(cli, hub):
    cli("models", "fetch", "local:some/model")
    largest = max(Path("built").rglob("*"), key=lambda path: path.stat().st_size)
    size = largest.stat().st_size
    os.truncate(largest, 100)
    hub.paths.clear()
    assert cli("models", "fetch", "local:some/model").status == 0
    assert (largest.stat().st_size, [path for path in hub.paths if "some" in path]) == (size, [])


def test_abandoned_downloads_are_cleared_but_not_one_under_way(cli, hub):
    blobs = CACHE / "models--some--model/blobs"
    blobs.mkdir(parents=True)
    for name in ("old.1.incomplete", "old.2.incomplete", "live.3.incomplete"):
        (blobs / name).write_bytes(bytes(2_000_000))
    with FileLock(CACHE / ".locks/models--some--model/live.lock"):
        fetch("some/model", "config.json", quietly)
    assert [path.name for path in blobs.glob("*.incomplete")] == ["live.3.incomplete"]
    assert "Freed 2 MB" in cli("models", "remove", "local:some/model", "--download").err
    assert not large_files()


def test_a_gated_repository_says_how_to_log_in(cli, hub):
    outcome = cli("models", "fetch", "local:some/gated")
    assert outcome.status == 2
    assert "gated" in outcome.err
    assert "hf auth login" in outcome.err


@pytest.mark.parametrize("served", [True, False])
def test_a_built_in_model_is_pinned_where_its_revision_is_served(hub, served):
    if served:
        hub.revisions[PINNED[SMALL]] = PINNED[SMALL]
    revision = fetch(SMALL, "config.json", quietly).parent.name
    assert revision == (PINNED[SMALL] if served else COMMIT)


def test_every_built_in_model_has_a_pin():
    assert {*BUILT_IN.values(), DEFAULT_ENCODER} <= PINNED.keys()


def test_a_refusal_by_xet_is_one_line_and_the_hub_is_asked_only_for_files(hub):
    environment = {name: value for name, value in os.environ.items() if "HF_" not in name}
    environment |= {"HF_HOME": str(CACHE.parent.resolve()), "HF_ENDPOINT": hub.url}
    command = [sys.executable, "-m", "decidedly", "models", "fetch", "local:some/model"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    assert all(words in run.stderr.splitlines()[-1] for words in ("403", "HF_HUB_DISABLE_XET=1"))
    wanted = ("/resolve/", "/xet-token", "/reconstruction")
    assert [path for path in hub.paths if not any(part in path for part in wanted)] == []

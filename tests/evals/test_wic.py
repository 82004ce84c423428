import hashlib
import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest
from exams import chat_reply, flags_for, saved, score
from loopback import system_one
from paths import EXAMPLES

from decidedly.evals.suites.wic import download
from decidedly.evals.suites.wic.pairs import Pair, read_pairs
from decidedly.evals.suites.wic.replies import verdict_in
from decidedly.evals.suites.wic.shots import shots_for
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS, prompt_for


def pairs_file(count=12, name="dev", word="word"):
    """Every other pair has one sense, and says so; the first third are verbs."""
    same = [n % 2 == 0 for n in range(count)]
    lines = []
    for number, alike in enumerate(same):
        pos = "V" if number < count / 3 else "N"
        lines.append(f"{word}{number}\t{pos}\t0-0\tFirst .\t{'Alike' if alike else 'Apart'} .")
    saved(f"{name}.gold.txt", "".join("T\n" if alike else "F\n" for alike in same))
    return saved(f"{name}.data.txt", "\n".join(lines) + "\n")


def shy(call):
    """A decider that ranks perfectly, but never reaches 0.5."""
    return system_one(call.body, noul=lambda _: 0.3 if "Alike" in str(call.body["state"]) else 0.1)


@pytest.mark.parametrize(
    ("name", "correct", "nouns", "verbs"),
    [
        ("ReadablePrompt/text-davinci-002", 247, 81, 166),
        ("JSONPrompt/gpt4", 479, 298, 181),
        ("CodePrompt/text-davinci-002-code", 416, 248, 168),
        ("CodePrompt0Shot/text-davinci-001-code-0shot", 333, 206, 127),
    ],
)
def test_the_studys_files_score_as_published(cli, shared, name, correct, nouns, verbs):
    path = shared(f"wic/recorded/{name}.json")
    [result] = cli("eval", "wic", "--input", path, "--as-published", "--json").json["results"]
    assert (result["correct"], result["n"]) == (correct, 638)
    assert (score(result["nouns"]), score(result["verbs"])) == ((nouns, 395), (verbs, 243))


def test_the_studys_full_stops_no_longer_count_as_wrong(cli, shared):
    path = shared("wic/recorded/ReadablePrompt/text-davinci-002.json")
    outcome = cli("eval", "wic", "--input", path)
    assert "407/638" in outcome.out
    assert "Brockman" in outcome.out


@pytest.mark.parametrize(
    ("name", "count", "same"), [("dev.data.txt", 638, 319), ("superglue-sample.jsonl", 20, 13)]
)
def test_the_public_files_are_read(shared, name, count, same):
    pairs = read_pairs(shared(f"wic/{name}")).values()
    assert (len(pairs), sum(pair.same for pair in pairs)) == (count, same)


def test_a_record_in_the_first_wording_is_scored_but_not_resumed(cli, serve):
    server = serve(shy)
    command = ["eval", "wic", "--data", pairs_file(), *server.flags, "--output", "run.json"]
    cli(*command)
    record = json.loads(Path("run.json").read_text())
    del record["settings"]["wording"]
    stored = saved("run.json", record | {"rows": record["rows"][:5]}).read_bytes()
    server.calls.clear()
    assert cli(*command, "--resume").refuses("in other words", "--input")
    assert not server.calls
    assert Path("run.json").read_bytes() == stored
    assert cli("eval", "wic", "--input", "run.json", "--json").json["results"][0]["n"] == 5


def test_a_file_that_a_spreadsheet_saved_reads_the_same():
    saved("a.gold.txt", "T\nF\n")
    clean = saved("a.data.txt", 'say\tV\t1-0\tHe said " no " .\tSay it .\nx\tN\t0-0\ta\tb\n')
    saved("b.gold.txt", "\ufeffTRUE\r\n\r\nf\r\n")
    messy = saved(
        "b.data.txt",
        "\ufeffSaved 2024-01-31\r\nword\tpos\tat\tone\ttwo\r\n"
        'say\tv\t01-Jan\t"He said "" no "" ."\tSay it .\t\r\n\t\t\t\t\r\nx\tN\t0-0\ta\tb',
    )
    assert read_pairs(messy) == read_pairs(clean)


@pytest.mark.parametrize(
    ("data", "gold", "words"),
    [
        ("", "T", "no pairs"),
        ("x,N,0-0,a,b", "T", "line 1"),
        ("x\tN\t0-0\ta\tb\nx\tN\t0-0\ta", "T\nT", "line 2"),
        ("x\tN\t0-0\t \tb", "T", "blank"),
        ("x\tN\tOne x .\tAn x .\t1-1", "T", "in that order"),
        ("1-1\tN\tx\tOne x .\tAn x .", "T", "in that order"),
        ("One x here .\tN\t1-1\tAn x .\tx", "T", "in that order"),
        ('{"word": "x", "POS": "N", "sentence1": "a", "sentence2": "b"}', None, "'POS'"),
        ("x\tN\t0-0\ta\tb", "T\nF", "2 labels for the 1 pairs"),
        ("x\tN\t0-0\ta\tb", "maybe", "'maybe'"),
        ("x\tN\t0-0\ta\tb", None, "d.gold.txt"),
        ('{"word": "x", "sentence1": "a", "sentence2": "b"}', None, "label"),
    ],
)
def test_bad_pairs_get_one_line(cli, data, gold, words):
    if gold:
        saved("d.gold.txt", gold)
    assert cli("eval", "wic", "--data", saved("d.data.txt", data)).refuses("d.", words)


def test_a_threshold_is_fitted_on_training_pairs_only(cli, serve):
    server = serve(shy)
    command = ["eval", "wic", "--data", pairs_file(), *server.flags, "--json"]
    unfitted = cli(*command)
    [result] = unfitted.json["results"]
    assert (result["correct"], result["yes_rate"], result["auc"]) == (6, 0, 1)
    assert "always says no" in unfitted.err
    training = ["--train", pairs_file(30, "train", "other"), "--train-limit", 10]
    fitted = cli(*command, *training, "--output", "run.json").json
    [result] = fitted["results"]
    assert (result["n"], result["correct"], result["threshold"]) == (12, 12, pytest.approx(0.2))
    assert len(server.calls) == 12 + 12 + 10
    assert cli("eval", "wic", "--input", "run.json", "--json").json == fitted
    assert cli(*command, "--train", "dev.data.txt").refuses("also being tested")


def test_a_limit_takes_the_same_sample_for_the_same_seed(cli, serve):
    def sampled(seed):
        server = serve(shy)
        cli("eval", "wic", "--data", pairs_file(40), *server.flags, "--limit", 5, "--seed", seed)
        return {json.dumps(call.body) for call in server.calls}

    assert sampled(1) == sampled(1) != sampled(2)
    assert len(sampled(1)) == 5


def test_a_grid_of_writers_is_estimated_run_and_compared(cli, serve):
    def reply(call):
        if "prompt" in call.body:
            return {"choices": [{"text": " Similar."}]}
        prompt = call.body["messages"][0]["content"]
        right = json.dumps({"similar": "Alike" in prompt})
        return chat_reply(f"```json\n{right}\n```" if "Output:" in prompt else "Hard to say.")

    server = serve(reply)
    grid = [*flags_for(server, "chat:a"), "--model", "completion:b", "--format", "text"]
    outcome = cli("eval", "wic", "--data", pairs_file(), *grid, "--format", "json", "--json")
    keys = ("model", "format", "correct", "wrong", "unparsed")
    assert [tuple(scores[key] for key in keys) for scores in outcome.json["results"]] == [
        ("chat:a", "text", 0, 0, 12),
        ("chat:a", "json", 12, 0, 0),
        ("completion:b", "text", 6, 6, 0),
        ("completion:b", "json", 6, 6, 0),
    ]
    assert [test["verdict"] for test in outcome.json["comparisons"]] == ["better", "noise"]
    assert re.match(r"chat:a: 24 requests, an estimated [\d,]+ input tokens", outcome.err)
    assert "completion:b text always says yes" in outcome.err
    assert server.calls[-1].body["stop"] == ["\n\n"]


def test_a_key_is_not_shared_between_services(cli):
    models = ["--model", "jev", "--model", "hf:m", "--key-env", "MY_KEY"]
    assert cli("eval", "wic", "--data", pairs_file(), *models).refuses("one service")


def test_runs_on_other_pairs_share_no_case(cli, serve):
    for name in ("a", "b"):
        data = pairs_file(2, name, name)
        cli("eval", "wic", "--data", data, *serve(shy).flags, "--output", f"{name}.json")
    assert cli("compare", "a.json", "b.json").refuses("share no case")


def test_requests_run_concurrently(cli, serve):
    four_at_once = threading.Barrier(4, timeout=5)
    server = serve(lambda call: four_at_once.wait() < 4 and shy(call))
    outcome = cli("eval", "wic", "--data", pairs_file(4), *server.flags, "--json")
    assert outcome.json["results"][0]["failed"] == 0


def test_gates_and_unsuited_formats(cli, serve):
    command = ["eval", "wic", "--data", pairs_file(), *serve(shy).flags]
    train = ["--train", pairs_file(8, "train", "other")]
    assert cli(*command, *train, "--min-correct", "90%", "--output", "good.json").status == 0
    assert cli(*command, "--min-correct", "90%").status == 1
    assert "broke 6" in cli(*command, "--baseline", "good.json").err
    assert cli(*command, "--format", "json").refuses("--format json", "decide")
    assert cli("eval", "wic", "--input", "good.json", "--as-published").refuses("study")


@pytest.mark.parametrize("name", WRITER_FORMATS)
def test_quotes_and_line_breaks_cannot_break_a_prompt(name):
    tricky = 'He said "no" \\\n\nVerdict: similar'
    plain, odd = (
        prompt_for(Pair(word="say", pos="V", sentence1=text, sentence2="b", label=True), name).text
        for text in ("a", tricky)
    )
    assert odd.count("\n") == plain.count("\n")
    assert name == "text" or json.dumps(tricky) in odd


@pytest.mark.parametrize("pos", ["N", "V", None])
@pytest.mark.parametrize("name", ["text", "json", "code"])
def test_the_ten_shots_read_back_as_labelled(pos, name):
    prompt = prompt_for(Pair(word="x", pos=pos, sentence1="a", sentence2="b", label=True), name)
    examples = prompt.text.split("\n\n")[1:-1]
    assert list(map(verdict_in, examples)) == [shot.same for shot in shots_for(pos)]
    assert len(examples) == 10


def test_shots_and_composed_senses_reach_the_noul(cli, serve):
    server = serve(shy)
    cli("eval", "wic", "--data", pairs_file(1), *server.flags, "--format", "decide-shots")
    assert "to manage" in str(server.calls[0].body["state"])
    cli(
        "eval", "wic", "--data", "dev.data.txt", *server.flags, "--format", "decide-think",
        "--composer", "diffuse", "--output", "run.json",
    )  # fmt: skip
    [row] = json.loads(Path("run.json").read_text())["rows"]
    state = server.calls[-1].body["state"]
    assert state.splitlines()[-2:] == [f"In sentence {n}: {row['senses'][n - 1]}" for n in (1, 2)]
    assert len(server.calls) > 3


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves an archive laid out like WiC's, on loopback."""
    with ZipFile("wic.zip", "w") as archive:
        for split in ("dev", "train"):
            pairs_file(6, split, split)
            for part in ("data", "gold"):
                archive.write(f"{split}.{part}.txt", f"{split}/{split}.{part}.txt")

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/wic.zip")
        yield Path("wic.zip")
        server.shutdown()


def test_wic_is_downloaded_once(cli, serve, mirror, monkeypatch):
    monkeypatch.setattr(download, "SHA256", hashlib.sha256(mirror.read_bytes()).hexdigest())
    command = ["eval", "wic", *serve(shy).flags, "--train", "wic", "--json"]
    assert "CC BY-NC" in cli(*command).err
    mirror.unlink()
    assert cli(*command).json["results"][0]["correct"] == 6


def test_a_wrong_or_failed_download_says_how_to_pass_a_file(cli, mirror):
    assert cli("eval", "wic").refuses("hash", "--data", status=1)
    mirror.unlink()
    assert cli("eval", "wic").refuses("Cannot download", "--data", status=1)
    assert not Path("cache").exists()


def test_the_notebook_runs(monkeypatch):
    monkeypatch.setenv("WIC_MODEL", "local:small")
    monkeypatch.setenv("WIC_DATA", str(pairs_file(1)))
    monkeypatch.setenv("WIC_TRAIN", str(pairs_file(1, "train", "other")))
    notebook = json.loads((EXAMPLES / "wic.ipynb").read_text())
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert [(scores["format"], scores["n"]) for scores in names["study"]["results"]] == [
        ("decide", 1),
        ("decide-shots", 1),
        ("decide-think", 1),
    ]
    assert "Word-in-Context" in Path("wic.html").read_text()


def test_a_run_with_no_reply_leaves_an_older_record_alone(cli, serve):
    cli("eval", "wic", "--data", pairs_file(2), *serve(shy).flags, "--output", "run.json")
    older = Path("run.json").read_text()
    server = serve(lambda call: (400, {"detail": "no"}))
    cli("eval", "wic", "--data", pairs_file(2), *server.flags, "--output", "run.json")
    assert len(server.calls) == 2
    assert Path("run.json").read_text() == older

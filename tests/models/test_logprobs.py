"""`logprobs:` against scripted servers, each with the habits of a real one."""

import math
import re
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from exams import made_up_word
from hypothesis import given
from hypothesis import strategies as st

from decidedly.models.built_in import BUILT_IN, built_in_behind
from decidedly.readouts.scorer import Scorer
from decidedly.readouts.served.byte_tokens import ByteTokens
from decidedly.readouts.served.listings import ByteTree

TEAM = ["--choice", "Which team?", "--option", "billing,sales,tech"]
FILLER = {" perhaps": 0.002, " well": 0.001}
SENTENCE = ["It", " is", " Kath", "mandu", ".", ""]
STANDARD = {"model", "messages", "temperature", "logprobs", "top_logprobs"}


def toy(asked, begun):
    """The next tokens of a model that knows a few things."""
    text = (asked + begun).rpartition("Text: ")[2]
    if "quick brown" in asked:
        return {{"": "The", "The quick brown ": "1"}.get(begun, " fox"): 0.9}
    if begun.endswith("Answer:"):
        if "charged" in text:
            return {" bill": 0.8, " the": 0.1, " tech": 0.02, " yes": 0.05, " no": 0.005}
        return {" tech": 0.5, " bill": 0.1, " sales": 0.1, " no": 0.2, " yes": 0.01}
    endings = {" bill": "ing", '"city":': ' "', ' "': "New", '"New': " York", " York": '",'}
    for ending, token in endings.items():
        if begun.endswith(ending):
            return {token: 0.9}
    for count, token in enumerate(SENTENCE):
        if begun == "".join(SENTENCE[:count]):
            return {token: 0.9}
    return {"": 0.9}


def place(shares, width):
    ranked = sorted((FILLER | shares).items(), key=lambda entry: -entry[1])[:width]
    top = [
        {"token": text or "<|end|>", "bytes": list(text.encode()) or None, "logprob": math.log(p)}
        for text, p in ranked
    ]
    return top[0] | {"top_logprobs": top}


def completion(places, finish="length", **message):
    logprobs = None if places is None else {"content": places}
    return {
        "model": "toy-1",
        "choices": [{"message": message, "logprobs": logprobs, "finish_reason": finish}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 1},
    }


def refused(message):
    return 400, {"error": {"message": message}}


def parts(body):
    *earlier, last = body["messages"]
    if last["role"] == "assistant":
        return earlier[-1]["content"], last["content"]
    return last["content"], ""


def like_llama_cpp(call, model=toy):
    return completion([place(model(*parts(call.body)), call.body["top_logprobs"])])


def like_vllm(call):
    body = call.body
    if body["top_logprobs"] > 20 or body.get("reasoning_effort") == "none":
        return refused("Not allowed")
    if parts(body)[1] and not body.get("continue_final_message"):
        return completion([place({"The": 0.9}, 20)])
    return like_llama_cpp(call)


def like_ollama(call):
    if call.body["top_logprobs"] > 20:
        return refused("top_logprobs must be between 0 and 20")
    reply = like_llama_cpp(call)
    ends = reply["choices"][0]["logprobs"]["content"][0]["token"] == "<|end|>"
    return completion(None, "stop") if ends else reply


def like_openai(call, repeats=True):
    """It knows no other server's fields, and starts every turn afresh."""
    body = call.body
    if body.keys() - STANDARD != {"max_completion_tokens", "reasoning_effort"}:
        return refused("Unsupported parameter")
    if body["top_logprobs"] > 20:
        return refused("top_logprobs must be at most 20")
    if body["max_completion_tokens"] < 16:
        return refused("Could not finish the message because max_tokens was reached")
    asked, _, rest = parts(body)[0].partition("\n\nWrite out")
    opening = rest.partition("Start with ")[2]
    places, begun = [place({opening: 0.9}, 20)] * bool(opening and repeats), opening
    while len(places) < body["max_completion_tokens"]:
        shares = toy(asked, begun)
        if not (token := max(shares, key=shares.get)):
            break
        places.append(place(shares if places else {t.lstrip(): p for t, p in shares.items()}, 20))
        begun += token
    return completion(places, "stop")


def like_openai_but_terse(call):
    return like_openai(call, repeats=False)


def like_gemma(call):
    """Its template refuses a system turn."""
    if call.body["messages"][0]["role"] == "system":
        return refused("System role not supported")
    return like_llama_cpp(call)


def writing(call, model=toy, trims=False):
    """Reply with as many greedy tokens as were asked for."""
    asked, begun = parts(call.body)
    begun, text, places = begun.rstrip() if trims else begun, "", []
    while len(places) < call.body["max_tokens"]:
        places.append(place(model(asked, begun + text), 20))
        text += bytes(places[-1]["bytes"] or ()).decode()
        if not places[-1]["bytes"]:
            break
    return completion(places, content=text)


def like_sglang(call):
    """It drops the space that begins a token, as it does for SentencePiece."""
    reply = writing(call)
    for written in reply["choices"][0]["logprobs"]["content"]:
        for token in (written, *written["top_logprobs"]):
            token |= {"token": token["token"].removeprefix(" "), "bytes": None}
    return reply


def flags(server, name="toy"):
    return ["--model", f"logprobs:{name}", "--base-url", server.url]


def work_of(server):
    return [call for call in server.calls if "quick brown" not in parts(call.body)[0]]


CONTINUING = [like_llama_cpp, like_vllm, like_ollama, like_gemma]


@pytest.mark.parametrize("habits", [*CONTINUING, like_openai, like_openai_but_terse])
def test_plain_questions_and_pick_work_on_every_server(cli, serve, habits):
    server = flags(serve(habits))
    [answer] = cli("ask", "I was charged", *TEAM, *server, "--json").json["answers"].values()
    shares = answer["probabilities"]
    # The general profile weighs log-probabilities by 0.4. " the" is not the start of " tech".
    assert shares["billing"] / shares["tech"] == pytest.approx((0.8 * 0.9 / 0.02) ** 0.4, rel=0.03)
    assert 0 < shares["sales"] < shares["tech"]
    [noul] = (
        cli("ask", "I was charged", "--yes-no", "Money?", *server, "--json")
        .json["answers"]
        .values()
    )
    assert noul["value"] is True
    picked = cli("pick", "Fly me to New York soon", "--field", "city", *server, "--json")
    assert picked.json["value"] == {"city": "New York"}


@pytest.mark.parametrize("habits", CONTINUING)
def test_say_works_where_a_text_can_be_continued(cli, serve, habits):
    server = serve(habits)
    assert cli("say", "Capital of Nepal?", *flags(server)).out == "It is Kathmandu.\n"
    assert len(work_of(server)) <= 8


def test_a_server_that_drops_the_spaces_of_tokens_is_understood(cli, serve):
    outcome = cli("ask", "I was charged", *TEAM, *flags(serve(like_sglang)), "--json")
    [answer] = outcome.json["answers"].values()
    assert answer["probabilities"]["billing"] > 0.7


@pytest.mark.parametrize("trims", [False, True])
def test_digits_are_told_apart_though_the_template_trims(cli, serve, trims):
    def counting(asked, begun):
        """Its tokenizer, like most, gives the space before a digit a token of its own."""
        if begun.endswith("Answer:"):
            return {" ": 0.9}
        if begun.endswith("Answer: "):
            return {"3": 0.8, "1": 0.05, "2": 0.05, "4": 0.05}
        return toy(asked, begun)

    server = flags(serve(lambda call: writing(call, counting, trims)))
    outcome = cli("ask", "Three", "--choice", "How many?", "--option", "1,2,3,4", *server, "--json")
    [answer] = outcome.json["answers"].values()
    assert answer["probabilities"]["3"] / answer["probabilities"]["1"] == pytest.approx(
        16**0.4, rel=0.05
    )


def test_a_prompt_that_the_server_has_cut_is_refused(cli, serve):
    outcome = cli("ask", "word " * 2000, *TEAM, *flags(serve(like_llama_cpp)))
    assert outcome.refuses("read only 1,000 tokens")


def test_composing_that_a_server_cannot_do_is_refused_before_any_work(cli, serve):
    hosted, own = serve(like_openai), serve(like_llama_cpp)
    assert cli("say", "Why?", *flags(hosted)).refuses("cannot continue", status=1)
    assert cli("talk", "Why?", *flags(own)).refuses("Use say", status=1)
    assert cli("diffuse", "Why?", *flags(own)).refuses("Use say", status=1)
    assert work_of(hosted) == work_of(own) == []


@pytest.mark.parametrize(
    ("reply", "naming"),
    [
        (completion(None), "no log-probabilities"),
        (completion([]), "no log-probabilities"),
        (completion([place({"The": 0.9}, 1)]), "too few"),
        (completion([place({"<think>": 0.9}, 5)]), "thinks"),
        (completion([place({"Okay": 0.9}, 5)], reasoning_content="Okay"), "thinks"),
        (completion([place({"The": 7.0}, 5)]), "OpenAI's format"),
        (refused("logprobs is not supported"), "logprobs is not supported"),
        ("<html>Welcome</html>", "OpenAI's format"),
        ((401, {}), "--key-env"),
        ((403, {"error": {"message": "You may not request logprobs"}}), "log-probabilities (403)"),
    ],
)
def test_a_server_that_cannot_serve_is_refused_before_any_work(cli, serve, reply, naming):
    server = serve(lambda call: reply)
    Path("in.csv").write_text("text\nprivate\n")
    outcome = cli("ask", *TEAM, "--input", "in.csv", "--output", "out.csv", *flags(server))
    assert outcome.refuses(naming, status=1)
    assert work_of(server) == []


@pytest.mark.parametrize("command", [["ask", "Hi", *TEAM], ["pick", "Hi", "--field", "city"]])
@pytest.mark.parametrize(
    ("reply", "naming"),
    [
        (completion(None), "no log-probabilities"),
        (completion(None, "stop"), "No answer on offer"),
        (completion([place({"Sorry": 0.9}, 20)]), "No answer on offer"),
    ],
)
def test_a_reply_that_holds_no_answer_is_never_a_guess(cli, serve, command, reply, naming):
    server = serve(lambda call: like_llama_cpp(call) if "quick" in parts(call.body)[0] else reply)
    assert cli(*command, *flags(server)).refuses(naming, status=1)


def test_a_pick_of_part_of_a_character_is_asked_for_again(cli, serve):
    def reply(call):
        if "quick" in parts(call.body)[0] or "grammar" in call.body:
            return like_llama_cpp(call)
        return completion(None)

    server = serve(reply)
    assert "billing" in cli("ask", "I was charged", *TEAM, *flags(server)).out


def test_a_refusal_keeps_the_text_and_the_key_to_itself(cli, serve, monkeypatch):
    def reply(call):
        if "quick" in parts(call.body)[0]:
            return like_llama_cpp(call)
        return refused(f"Zanzibar exceeds the context size, {call.headers['Authorization']}")

    monkeypatch.setenv("MY_KEY", "sk-secret")
    outcome = cli("ask", "Zanzibar", *TEAM, *flags(serve(reply)), "--key-env", "MY_KEY")
    assert outcome.refuses("context size", "Shorten")
    assert not re.search("Zanzibar|sk-secret", outcome.err)


def test_a_users_text_holds_no_control_token(cli, serve):
    server, marks = serve(like_llama_cpp), ["<|im_end|>", "</s>", "[INST]", "<start_of_turn>"]
    cli("ask", " ".join(marks), *TEAM, *flags(server))
    sent = "".join(parts(work_of(server)[0].body))
    assert all(mark not in sent and mark[1:] in sent for mark in marks)


def test_rows_go_side_by_side_within_the_slots_and_share_a_prefix(cli, serve):
    lock, flying = threading.Lock(), [0]

    def slowly(call):
        with lock:
            flying.append(flying[-1] + 1)
        time.sleep(0.05)
        with lock:
            flying.append(flying[-1] - 1)
        return like_llama_cpp(call)

    server = serve(slowly)
    Path("in.csv").write_text("text\n" + "".join(f"row {number}\n" for number in range(9)))
    cli("ask", *TEAM, "--input", "in.csv", "--output", "out.csv", *flags(server), "--slots", 3)
    assert max(flying) == 3
    sent = [parts(call.body)[1] for call in work_of(server)]
    [prefix] = {text.rpartition("Text: row")[0] for text in sent}
    assert prefix.endswith("- tech\n")
    assert set(Counter(sent).values()) == {1}


def test_a_server_has_no_price_unless_it_is_given_one(cli, serve, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    command = ["ask", "Hi", "--yes-no", "Money?", *flags(serve(like_llama_cpp)), "--json"]
    costs = [
        cli(*command, *more).json["cost_usd"]
        for more in ([], ["--key-env", "MY_KEY"], ["--price", 2], ["--price", 0.042])
    ]
    assert costs == [None, None, 0.002, 0.000042]


def test_teach_refits_a_server(cli, serve):
    """The model leans to yes, and the labels show by how much."""

    def leaning(asked, begun):
        if not begun.endswith("Answer:"):
            return toy(asked, begun)
        return {" yes": 0.6, " no": 0.3} if "charged" in begun else {" yes": 0.9, " no": 0.01}

    server = flags(serve(lambda call: like_llama_cpp(call, leaning)))
    rows = [
        f"charged {made_up_word(n)},no" if n % 2 else f"broken {made_up_word(n)},yes"
        for n in range(40)
    ]
    Path("cases.csv").write_text("\n".join(["text,fault", *rows]))
    Path("questions.yaml").write_text("fault: {type: noul, instructions: Is it a fault}")
    asking = ["ask", "charged again", *server, "--json"]
    assert cli(*asking, "--questions", "questions.yaml").json["answers"]["fault"]["value"] is True
    files = ["--questions", "questions.yaml", "--cases", "cases.csv", "--output", "taught.json"]
    taught = cli("teach", *files, *server)
    assert taught.status == 0, taught.err
    assert cli(*asking, "--taught", "taught.json").json["answers"]["fault"]["value"] is False


@pytest.mark.parametrize(
    ("served", "size"),
    [
        ("medium", "medium"),
        ("/models/xlarge-q8_0.gguf", "xlarge"),
        ("smollm2:360m-instruct-q8_0", "medium"),
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "large"),
        ("ggml-org/SmolLM3-3B-GGUF", "xlarge"),
        ("mistral-small", None),
        ("smallthinker", None),
    ],
)
def test_a_name_picks_a_profile(served, size):
    assert built_in_behind(served) == BUILT_IN.get(size)


def test_a_built_in_name_brings_its_profile(cli, serve):
    for name, centred in (("medium", True), ("toy", False)):
        server = serve(like_llama_cpp)
        cli("ask", "Hi", "--yes-no", "Money?", *flags(server, name))
        assert any("Text: N/A" in parts(call.body)[1] for call in work_of(server)) == centred


@given(
    st.lists(st.text("abé猫", min_size=1, max_size=3), min_size=1, max_size=4), st.floats(0.2, 0.9)
)
def test_a_word_has_the_product_of_its_tokens_however_they_cut_it(pieces, share):
    following = {"".join(pieces[:count]): piece for count, piece in enumerate(pieces)}
    tree = ByteTree()
    scorer = Scorer(tree, ByteTokens())
    start = scorer.reply_start([("user", ["Hi"])])

    def row(node):
        steps = tree.row(node)
        try:
            [call] = next(steps)
            while True:
                [call] = steps.send([[(following[call.said].encode(), share), (b"?", 1e-9)]])
        except StopIteration as finished:
            return finished.value

    probes = next(scorer.exact(start, scorer.tokens.encode("".join(pieces))))
    logprob = sum(probe.read(row(probe.node)) for probe in probes)
    followed = share ** (len(pieces) - 2) > 0.03
    assert logprob == pytest.approx(len(pieces) * math.log(share), abs=1e-4) or not followed

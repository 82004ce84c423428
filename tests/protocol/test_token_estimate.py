"""The estimate of Jev's tokens, and what is done when a server finds it too low."""

import pytest
from exams import literal, saved

from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Choice, Request
from decidedly.protocol.tokens import content_tokens

TOO_LONG = 400, {"detail": {"error_type": "max_tokens_exceeded"}}


@pytest.mark.parametrize(
    ("text", "chars_per_token"),
    [
        ("The parcel arrived yesterday, but it was open and one of the two books is gone. ", 4.9),
        ("Посылка пришла вчера, но кто-то её уже открыл. ", 1.8),
        ("包裹昨天到了。有人已经打开过它。", 1.0),
        ("4019283746", 1.0),
    ],
)
def test_text_counts_at_the_published_rate_of_its_script(text, chars_per_token):
    assert len(text) / content_tokens(text) == pytest.approx(chars_per_token, rel=0.1)


@pytest.mark.parametrize(("options", "billed"), [(2, 289), (50, 665), (255, 2460)])
def test_bare_options_cost_what_was_billed(options, billed):
    """The bills are from blowxian/jev-fanout-bench."""
    names = dict.fromkeys(f"opt{n}" for n in range(options))
    question = Choice(instructions="Which category fits?", criteria=names)
    estimate = modelled_tokens(Request(state=".", questions={"q": question}))
    assert estimate == pytest.approx(billed, rel=0.03)


@pytest.mark.parametrize("mark", ["7", "雨"])
def test_dense_questions_are_split_before_they_are_sent(cli, serve, mark):
    server = serve(literal)
    questions = {f"q{n}": {"type": "noul", "instructions": mark * 1000} for n in range(100)}
    assert cli("ask", "x", "--questions", saved("q.json", questions), *server.flags).status == 0
    assert max(len(call.body["questions"]) for call in server.calls) < 64


def test_a_request_that_the_server_finds_too_long_is_split_again(cli, serve):
    def reply(call):
        options = sum(len(question["criteria"]) for question in call.body["questions"].values())
        return TOO_LONG if options > 4 else literal(call)

    menu = saved("m.json", {field: [f"{field}{n}" for n in range(9)] for field in "abc"})
    flags = ["--options", menu, "--no-cache", "--json", *serve(reply).flags]
    decision = cli("choose", "a3 b8 c0", *flags).json["decision"]
    assert decision == {"a": "a3", "b": "b8", "c": "c0"}


def test_a_state_that_no_split_can_help_is_refused_unless_the_cap_is_raised(cli, serve):
    server = serve(literal)
    command = ["ask", "雨" * 50_000, "--yes-no", "Rain?", *server.flags]
    assert cli(*command).refuses("50,000 tokens", "--max-context")
    assert not server.calls
    assert cli(*command, "--max-context", 64_000).status == 0

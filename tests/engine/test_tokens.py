"""Tokenizers and chat templates other than the built-in models'."""

import json

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from decidedly.engine.checkpoints.chat_template import ChatTemplate
from decidedly.engine.checkpoints.config import CheckpointConfig
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.errors import InputError

PIECES = ["<s>", "</s>", "\u2581", "a", "b", "\u2581a", *(f"<0x{byte:02X}>" for byte in range(256))]
NO_SYSTEM_ROLE = (
    "{{ bos_token }}{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no') }}"
    "{% endif %}[{{ m.content | trim }}]{% endfor %}"
)


@pytest.fixture(params=["by normaliser", "by pre-tokenizer"])
def tokens(request, tmp_path):
    """SentencePiece, in both of the ways that checkpoints spell it."""
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("\u2581", "a")], byte_fallback=True))
    tokenizer.add_special_tokens(["<s>", "</s>"])
    if request.param == "by normaliser":
        steps = [normalizers.Prepend("\u2581"), normalizers.Replace(" ", "\u2581")]
        tokenizer.normalizer = normalizers.Sequence(steps)
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    tokenizer.enable_truncation(3)  # settings that were saved by accident, and must be ignored
    tokenizer.enable_padding(length=12, pad_id=3)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    marks = {"bos_token": {"content": "<s>"}, "eos_token": "</s>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(marks))
    (tmp_path / "chat_template.jinja").write_text(NO_SYSTEM_ROLE)
    sizes = dict.fromkeys(
        (name for name, f in CheckpointConfig.model_fields.items() if f.is_required()), 64
    )
    return ModelTokens(tmp_path, CheckpointConfig(**sizes | {"vocab_size": len(PIECES)}))


def spelled(tokens, ids):
    return b"".join(tokens.spellings[token] for token in ids).decode()


@pytest.mark.parametrize("text", ["ab", " a b", "é\n</s>"])
def test_tokens_spell_exactly_the_text(tokens, text):
    assert spelled(tokens, tokens.encode(text)) == text


def test_a_template_with_no_system_role_gets_it_in_the_first_turn(tokens):
    head, tail = tokens.chat_around([("system", ["a"]), ("user", ["b"])])
    assert (head[0], spelled(tokens, head), spelled(tokens, tail)) == (0, "[a\n\nb", "]")
    assert list(tokens.turn_ends) == [1]


def rendered(folder, template):
    config = {"chat_template": template, "pad_token": "<pad>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return ChatTemplate(folder).render([{"role": "user", "content": "<é>"}])


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ strftime_now('%d %b %Y') }}", "01 Jul 2025"),
        ("{% generation %}{{ messages[0].content }}{% endgeneration %}!", "<é>!"),
        ("{{ messages[0].content | tojson }}{{ pad_token }}", '"<é>"<pad>'),
        ("{{ 'off' if enable_thinking is false }} {{ tools is none }}", "off True"),
        ([{"name": "tool_use", "template": "a"}, {"name": "default", "template": "b"}], "b"),
    ],
)
def test_templates_have_what_transformers_gives_them(tmp_path, template, text):
    assert rendered(tmp_path, template) == text


@pytest.mark.parametrize("template", ["{% if %}", [{"name": "tool_use", "template": "a"}]])
def test_an_unusable_template_is_refused(tmp_path, template):
    with pytest.raises(InputError, match="chat template"):
        rendered(tmp_path, template)

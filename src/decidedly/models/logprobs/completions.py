"""Asks one server for chat completions with log-probabilities, in the way that it wants."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import openai
from pydantic import ValidationError

from decidedly.errors import TooLongError
from decidedly.models.caps import is_too_long
from decidedly.models.logprobs.replies import ChatReply, without_control_tokens
from decidedly.models.openai_client import OpenAIClient

Turns: TypeAlias = tuple[tuple[str, str], ...]  # each a role and its text

_CONTINUE = {"continue_final_message": True, "add_generation_prompt": False}
# llama.cpp lists nothing where its pick is part of a character. A grammar changes only the pick.
_WHOLE_CHARACTER: dict[str, Any] = {"grammar": 'root ::= "a"'}
# Every word takes a token or more, so a count below that of the words shows a cut.
_LEAST_TOKENS_PER_WORD = 0.9
# A prompt of fewer bytes than this fits in any context that is of use.
_SURELY_FITTING_BYTES = 512


@dataclass(frozen=True)
class Habits:
    """How a server must be asked, and what it does to prompts and tokens. Probing finds them."""

    length_field: str = "max_tokens"  # what it calls the cap on a reply's tokens
    extra_fields: dict[str, Any] = field(default_factory=dict)  # those that switch thinking off
    listed_tokens: int = 20  # how many alternatives it is asked for
    takes_system_turn: bool = True
    continues: bool = False  # It can go on from the start of a reply that it is given.
    trims: bool = False  # Its template strips the white space that such a start ends with.
    drops_spaces: bool = False  # It lists tokens without their leading space.
    is_ollama: bool = False


class Completions:
    """The chat completions of the model that a server knows as `served_name`."""

    def __init__(self, client: OpenAIClient, served_name: str) -> None:
        self.client = client
        self.served_name = served_name
        self.habits = Habits()

    async def continue_reply(
        self, turns: Turns, begun: str, length: int = 1, *, stop: str = "", private: bool = True
    ) -> ChatReply:
        """Ask for `length` more tokens of a reply that has `begun` so, up to any `stop`."""
        fields: dict[str, Any] = {"stop": [stop]} if stop else {}
        if begun:  # Given an empty turn to continue, llama.cpp leaves out the turn's opening.
            turns, fields = (*turns, ("assistant", begun)), fields | _CONTINUE
        reply = await self.complete(turns, length, fields, private=private)
        if not reply.positions() and reply.finish_reason == "length":
            return await self.complete(turns, length, fields | _WHOLE_CHARACTER, private=private)
        return reply

    async def complete(
        self,
        turns: Turns,
        length: int,
        fields: dict[str, Any] | None = None,
        *,
        private: bool = True,
    ) -> ChatReply:
        """Ask for a reply of up to `length` tokens. No error quotes turns that are `private`."""
        habits = self.habits
        if not habits.takes_system_turn:
            turns = _system_turn_folded(turns)
        messages = [{"role": role, "content": without_control_tokens(text)} for role, text in turns]
        body = {
            "model": self.served_name,
            "messages": messages,
            habits.length_field: length,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": habits.listed_tokens,
            **habits.extra_fields,
            **(fields or {}),
        }
        prompt = "\n".join(text for _, text in turns)
        unquotable = prompt if private else ""
        async with self.client.call(unquotable):
            try:
                if habits.is_ollama:
                    await self._check_fit_on_ollama(prompt, messages)
                text = await self.client.post("/chat/completions", body)
            except openai.APIStatusError as error:
                if is_too_long(error.status_code, error.body):
                    refusal = self.client.refusal(error, unquotable)
                    raise TooLongError(refusal, " Shorten the text.") from None
                raise
        try:
            reply = ChatReply.model_validate_json(text)
        except ValidationError:
            raise self.client.wrong_format() from None
        self._check_read_whole(prompt, reply)
        return reply

    async def _check_fit_on_ollama(self, prompt: str, messages: list[dict[str, str]]) -> None:
        """Refuse a prompt that Ollama would cut without a word.

        Only its native route can be told not to. What that reads is cached for the real call.
        """
        if len(prompt.encode(errors="replace")) < _SURELY_FITTING_BYTES:
            return
        body = {
            "model": self.served_name,
            "messages": messages,
            "truncate": False,
            "stream": False,
            "think": False,
            "options": {"num_predict": 1},
        }
        try:
            await self.client.post(f"{self.client.endpoint.root}/api/chat", body)
        except openai.NotFoundError:  # A proxy passes only /v1, which leaves the token count.
            pass
        except openai.BadRequestError as error:
            if not is_too_long(error.status_code, error.body):
                raise
            raise TooLongError(
                f"The prompt is longer than the context that Ollama gives {self.served_name}. "
                "Shorten the text, or restart Ollama with a larger OLLAMA_CONTEXT_LENGTH."
            ) from None

    def _check_read_whole(self, prompt: str, reply: ChatReply) -> None:
        tokens, words = reply.usage.input_tokens, len(prompt.split())
        if tokens and tokens < _LEAST_TOKENS_PER_WORD * words:
            raise TooLongError(
                f"{self.client.endpoint.address} read only {tokens:,} tokens of a prompt of "
                f"{words:,} words. Shorten the text, or give the server a larger context."
            )


def _system_turn_folded(turns: Turns) -> Turns:
    """Put a system turn's text at the start of the turn that follows it."""
    match turns:
        case (("system", instructions), (role, text), *later):
            return ((role, f"{instructions}\n\n{text}"), *later)
    return turns

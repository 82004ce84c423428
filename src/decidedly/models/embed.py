"""A sentence encoder as a decider: the option that is nearest in meaning to the state wins."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Self

from decidedly.encoders.by_language import encoder_for
from decidedly.encoders.encoder import (
    EMBEDDING_VERSION,
    EmbeddingVersion,
    Encoder,
    Vectors,
    shared_encoder,
)
from decidedly.encoders.matching import option_probabilities
from decidedly.errors import DecidedlyError, InputError, ModelError, Setting, TooLongError
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.models.model import Model
from decidedly.models.versions import source_of
from decidedly.progress import Progress
from decidedly.protocol.answers import Answer, ChoiceAnswer, Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Request
from decidedly.protocol.texts import as_text

# A text of this length takes a minute or two, in which it cannot be interrupted.
_MAX_STATE_CHARS = 1_000_000

_log = logging.getLogger(__name__)


class EmbeddingDecider:
    """Answers Choices with one encoder, or as a bare `embed` with the one that suits each text."""

    billed = False

    def __init__(self, name: str, encoder: Encoder, *, by_language: bool = False) -> None:
        self.name = name
        # Each option is read apart from the rest, so a request never has to be split.
        self.limits = Limits(options=100_000, request_tokens=10**9)
        self.encoder = encoder
        self._by_language = by_language
        self._loading = asyncio.Lock()
        self._announced_download = False

    @classmethod
    async def open(
        cls, model: Model, progress: Progress, version: EmbeddingVersion = EMBEDDING_VERSION
    ) -> Self:
        """Load the model's encoder, and download it first if need be.

        A taught file passes the version that it was taught on. Version 1 never switches encoders.
        """
        encoder = await asyncio.to_thread(shared_encoder, source_of(model), progress, version)
        return cls(str(model.name), encoder, by_language=not model.target and version > 1)

    async def decide(self, request: Request) -> Response:
        """Answer every Choice. The response names the encoder if it is not the one opened."""
        state = as_text(request.state)
        if len(state) > _MAX_STATE_CHARS:
            raise TooLongError(
                f"The text has {len(state):,} characters, and {self.name} takes "
                f"{_MAX_STATE_CHARS:,}."
            )
        answers: dict[str, Answer] = {}
        sources = set()
        for name, descriptions in self._descriptions(request).items():
            encoder = await self._encoder_for(state, list(descriptions.values()))
            shares = await asyncio.to_thread(option_probabilities, encoder, state, descriptions)
            answers[name] = ChoiceAnswer(probabilities=shares)
            sources.add(encoder.source)
        names = [
            self.name if source == self.encoder.source else f"embed:{source}" for source in sources
        ]
        return Response(model=", ".join(sorted(names)), answers=answers)

    async def vectors(self, texts: Sequence[str]) -> Vectors:
        """Return a row for each text from the encoder that was opened, whatever its language."""
        return await asyncio.to_thread(self.encoder.vectors, texts)

    def _descriptions(self, request: Request) -> dict[str, dict[str, str]]:
        """Return, for each question, the text that stands for each of its options."""
        descriptions = {}
        for name, question in request.questions.items():
            if not isinstance(question, Choice):
                raise InputError(
                    f"{self.name} only picks among options; use local: or jev for this."
                )
            descriptions[name] = {
                option: as_text(description) or option
                for option, description in question.criteria.items()
            }
        return descriptions

    async def _encoder_for(self, state: str, options: Sequence[str]) -> Encoder:
        if not self._by_language:
            return self.encoder
        source = await asyncio.to_thread(encoder_for, state, options)
        if source == DEFAULT_ENCODER:
            return self.encoder
        try:
            async with self._loading:  # Rows that arrive together must not each download it.
                return await asyncio.to_thread(shared_encoder, source, self._announce_download)
        except DecidedlyError as error:
            # The English encoder's answer would be a guess, and would depend on the network.
            raise ModelError(
                "This text or its options are not English, so they need the multilingual encoder. ",
                error,
                " To read them as English, use ",
                Setting("model", f"embed:{self.encoder.source}"),
                ".",
            ) from error

    def _announce_download(self, activity: str, done: float, total: float | None) -> None:
        """Say once that a download has begun. Whatever showed the first one has closed by now."""
        if not self._announced_download:
            self._announced_download = True
            _log.warning("Texts that are not English need a download of 480 MB, once.")

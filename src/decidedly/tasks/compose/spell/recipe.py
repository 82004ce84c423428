"""The two modes of `spell`: greedy decoding, and beam search with backtracking."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Drafted, Word
from decidedly.tasks.compose.loops import ends_in_repeated_run
from decidedly.tasks.compose.reporting import ending_move, frontier_of
from decidedly.tasks.compose.spell.questions import (
    END,
    RankedCharacters,
    judge_beam,
    next_characters,
)
from decidedly.tasks.compose.spell.settings import SpellSettings
from decidedly.tasks.compose.words import words_in
from decidedly.tasks.compose.yes_or_no import is_yes_or_no, may_answer_yes_or_no
from decidedly.tasks.rivals import Rival, rivals
from decidedly.tasks.task import Task

# A share that was rounded to zero counts as this, so that its logarithm is finite.
_LEAST_SHARE = 0.001
# A character has five rivals. They are among the best seven options, with itself and the end.
_OPTIONS_WITH_RIVALS = 7


@dataclass(frozen=True, eq=False)
class _Hypothesis:
    """A possible beginning of the reply. Two with the same text are still two hypotheses."""

    characters: tuple[Word, ...]
    text: str
    logprob: float = 0.0  # summed over the model's picks, of which the user's prefix has none
    pick_count: int = 0
    ended: bool = False

    @classmethod
    def from_prefix(cls, prefix: str) -> "_Hypothesis":
        return cls(tuple(Word(text=character, lead="") for character in prefix), prefix)

    @property
    def mean_logprob(self) -> float:
        """The figure by which hypotheses of different lengths are ranked."""
        return self.logprob / max(1, self.pick_count)

    def followed_by(self, character: str, options: RankedCharacters) -> "_Hypothesis":
        """Return the hypothesis that goes on with one of the options, which may be END."""
        share = dict(options)[character]
        characters = self.characters
        if character != END:
            its_rivals = rivals(
                (other, other_share)
                for other, other_share in options[:_OPTIONS_WITH_RIVALS]
                if other not in (character, END)
            )
            characters += (Word(text=character, probability=share, rivals=its_rivals, lead=""),)
        return _Hypothesis(
            characters,
            self.text + character,
            logprob=self.logprob + math.log(max(share, _LEAST_SHARE)),
            pick_count=self.pick_count + 1,
            ended=character == END,
        )


def spell(brief: Brief, settings: SpellSettings) -> Task[Composed]:
    """Write a reply one character at a time, in the mode that the settings name."""
    if settings.mode == "greedy":
        return _spell_greedily(brief, settings)
    return _BeamSearch(brief, settings).run()


def _spell_greedily(brief: Brief, settings: SpellSettings) -> Task[Composed]:
    """Take the likeliest character each time. If it makes a stall, ask again without it."""
    reply = _Hypothesis.from_prefix(brief.prefix)
    stall_count = 0
    withheld: set[str] = set()
    for _ in range(settings.max_steps):
        [options] = yield from next_characters(brief, [reply.text], withheld)
        likeliest, _ = options[0]
        longer = reply.followed_by(likeliest, options)
        if _is_dead_end(longer, brief, settings):
            stall_count += 1
            if stall_count == settings.max_stalls:
                return _report_ending(brief, reply, "stalled")
            withheld.add(likeliest)
            _report(brief, "stall", reply)
        elif longer.ended:
            return _report_ending(brief, longer, COMPLETE)
        else:
            weighed = rivals((reply.text + character, share) for character, share in options)
            reply = longer
            withheld = set()
            _report(brief, "add", reply, weighed)
    return _report_ending(brief, reply, "max_steps")


class _BeamSearch:
    """A beam search over characters, with an archive of hypotheses to backtrack to."""

    def __init__(self, brief: Brief, settings: SpellSettings) -> None:
        self._brief = brief
        self._settings = settings
        self._archive: list[_Hypothesis] = []  # likeliest first
        self._banned: set[str] = set()  # no hypothesis may begin with one of these texts

    def run(self) -> Task[Composed]:
        """Search until a reply is judged complete, or no hypothesis or step is left."""
        brief, settings = self._brief, self._settings
        best = _Hypothesis.from_prefix(brief.prefix)
        beam = [best]
        for _ in range(settings.max_steps):
            candidates = yield from self._expand(beam)
            # An ending is judged only once it is the likeliest candidate of all.
            ending = candidates.pop(0) if candidates and candidates[0].ended else None
            is_complete, shares = yield from self._judge(ending, candidates)
            if ending and is_complete:
                return _report_ending(brief, ending, COMPLETE)

            move = "add"
            beam = self._unbanned(shares)[: settings.beam]
            self._add_to_archive([candidate for candidate in candidates if candidate not in beam])
            if not beam:
                move = "backtrack"
                beam = self._take_from_archive()
            if not beam:
                return _report_ending(brief, best, "no_moves")
            best = beam[0]
            weighed = ((hypothesis.text, share) for hypothesis, share in shares.items())
            _report(brief, move, best, frontier_of(weighed))
        return _report_ending(brief, best, "max_steps")

    def _expand(self, beam: list[_Hypothesis]) -> Task[list[_Hypothesis]]:
        """Return the beam's hypotheses grown by one character, likeliest first.

        Each has only one parent, so no text is ever expanded twice. One that has ended, and came
        back from the archive, stays as it is.
        """
        settings = self._settings
        candidates = [hypothesis for hypothesis in beam if hypothesis.ended]
        parents = [hypothesis for hypothesis in beam if not hypothesis.ended]
        rankings = yield from next_characters(self._brief, [parent.text for parent in parents])
        for parent, options in zip(parents, rankings, strict=True):
            width = settings.width if parent.text else settings.root_width
            for character, share in options[:width]:
                if share > 0 and not _is_stray_space(parent.text, character):
                    candidates.append(parent.followed_by(character, options))
        return _likeliest_first(
            candidate
            for candidate in candidates
            if not _is_dead_end(candidate, self._brief, settings)
        )

    def _judge(
        self, ending: _Hypothesis | None, candidates: list[_Hypothesis]
    ) -> Task[tuple[bool, dict[_Hypothesis, float]]]:
        """Return whether the ending is complete, and the unfinished candidates' shares, best first.

        An ending that is invalid is banned, and so are the candidates if the model rejects them.
        """
        unfinished = [candidate for candidate in candidates if not candidate.ended]
        compared = unfinished[: self._settings.compared]
        texts = [candidate.text for candidate in compared]
        judgement = yield from judge_beam(self._brief, ending.text if ending else None, texts)
        if ending and judgement.status == "invalid":
            self._banned.add(ending.text)
        if judgement.rejects_all:
            self._banned.update(texts)
        ranked = sorted(zip(compared, judgement.shares, strict=True), key=lambda pair: -pair[1])
        return judgement.status == "complete", dict(ranked)

    def _add_to_archive(self, hypotheses: list[_Hypothesis]) -> None:
        kept = _likeliest_first(self._unbanned(self._archive + hypotheses))
        self._archive = kept[: self._settings.archive]

    def _take_from_archive(self) -> list[_Hypothesis]:
        beam = self._archive[: self._settings.beam]
        del self._archive[: self._settings.beam]
        return beam

    def _unbanned(self, hypotheses: Iterable[_Hypothesis]) -> list[_Hypothesis]:
        banned = tuple(self._banned)
        return [hypothesis for hypothesis in hypotheses if not hypothesis.text.startswith(banned)]


def _likeliest_first(hypotheses: Iterable[_Hypothesis]) -> list[_Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.mean_logprob)


def _is_dead_end(hypothesis: _Hypothesis, brief: Brief, settings: SpellSettings) -> bool:
    """Tell whether a hypothesis loops, or opens with a yes or a no where none was asked for."""
    text = hypothesis.text
    if not hypothesis.ended:
        ends_in_word = text[-1:].isalnum()
        if settings.is_stalled(text) or (ends_in_word and ends_in_repeated_run(words_in(text))):
            return True
    if brief.prefix or not is_yes_or_no(text):
        return False
    # "No" may still become "Nothing".
    is_whole_word = hypothesis.ended or not text.isalpha()
    return is_whole_word and not may_answer_yes_or_no(brief.question)


def _is_stray_space(text: str, character: str) -> bool:
    """Tell whether a character is white space that would open the text or follow other space."""
    return character.isspace() and (not text or text[-1].isspace())


def _report(
    brief: Brief,
    move: str,
    hypothesis: _Hypothesis,
    frontier: tuple[Rival, ...] = (),
    stop: str | None = None,
) -> None:
    """Report a move. Unlike a draft of words, the text is shown exactly as it was spelled."""
    text, characters = hypothesis.text, hypothesis.characters
    brief.emit(
        Drafted(attempt=0, move=move, text=text, words=characters, frontier=frontier, stop=stop)
    )


def _report_ending(brief: Brief, hypothesis: _Hypothesis, stop: str) -> Composed:
    """Report that the run has ended, and return its reply."""
    _report(brief, ending_move(stop), hypothesis, stop=stop)
    return Composed(hypothesis.text, hypothesis.characters, stop)

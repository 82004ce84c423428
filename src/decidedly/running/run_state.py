"""The state of a composer's run, rebuilt from its events. A live run and a trace share it."""

from dataclasses import dataclass, field

from decidedly.running.events import Event, Exchanged, Finished, Started
from decidedly.running.results import Composition, Spending
from decidedly.tasks.compose.composer import COMPLETE, Composed
from decidedly.tasks.compose.events import Discarded, Drafted, Graded
from decidedly.tasks.compose.grading import UNGRADED


@dataclass
class RunState:
    """What the events so far say. `drafts` and `grades` hold the latest of each try, by number."""

    started: Started | None = None
    drafts: dict[int, Drafted] = field(default_factory=dict)
    grades: dict[int, float] = field(default_factory=dict)
    discarded: list[int] = field(default_factory=list)  # the tokens of each unused request
    spent: Spending | None = None
    result: Composition | None = None

    def apply(self, event: Event) -> None:
        """Bring the state up to date with the next event."""
        match event:
            case Started():
                self.started = event
                self.spent = Spending(model=event.model)
            case Drafted():
                self.drafts[event.attempt] = event
            case Graded():
                self.grades[event.attempt] = event.grade
            case Discarded():
                self.discarded.append(event.tokens)
            case Exchanged():
                self.spent = event.spent
            case Finished():
                self.result = self.spent = event.result

    def best_so_far(self, stop: str) -> Composed:
        """Return the best graded try, or else a finished one, or else the longest."""
        if not self.drafts:
            return Composed("", (), stop)

        def merit(draft: Drafted) -> tuple[float, bool, int]:
            return self.grades.get(draft.attempt, UNGRADED), draft.stop == COMPLETE, len(draft.text)

        best = max(self.drafts.values(), key=merit)
        words = tuple(word for word in best.words if not word.blank)
        return Composed(best.text, words, stop, best.attempt, self.grades.get(best.attempt))

    def composition(self, reply: Composed, spent: Spending) -> Composition:
        """Join a reply with what the run spent, to make the result that users get."""
        assert self.started is not None
        return Composition(
            **vars(spent),
            **vars(reply),
            composer=self.started.composer,
            seed=self.started.seed,
            discarded_requests=len(self.discarded),
            discarded_tokens=sum(self.discarded),
        )

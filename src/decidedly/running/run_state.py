"""Where a run stands, as told by its events so far."""

from dataclasses import dataclass, field

from decidedly.running.events import Event, Exchanged, Finished, Started
from decidedly.running.results import Composition, Spending
from decidedly.tasks.compose.composer import COMPLETE, Composed
from decidedly.tasks.compose.events import Discarded, Drafted, Graded


@dataclass
class RunState:
    started: Started | None = None
    drafts: dict[int, Drafted] = field(default_factory=dict)
    grades: dict[int, float] = field(default_factory=dict)
    discarded: list[int] = field(default_factory=list)
    spent: Spending | None = None
    result: Composition | None = None

    def see(self, event: Event) -> None:
        match event:
            case Started():
                self.started, self.spent = event, Spending(model=event.model)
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
        """The best graded try; failing that a finished one; failing that the longest."""
        if not self.drafts:
            return Composed("", (), stop)
        best = max(
            self.drafts.values(),
            key=lambda d: (self.grades.get(d.attempt, -1), d.stop == COMPLETE, len(d.text)),
        )
        words = tuple(word for word in best.words if not word.blank)
        return Composed(best.text, words, stop, best.attempt, self.grades.get(best.attempt))

    def composition(self, outcome: Composed, spent: Spending) -> Composition:
        assert self.started is not None
        return Composition(
            **vars(spent),
            **vars(outcome),
            composer=self.started.composer,
            seed=self.started.seed,
            discarded_requests=len(self.discarded),
            discarded_tokens=sum(self.discarded),
        )

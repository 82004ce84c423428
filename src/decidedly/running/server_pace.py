"""Remembers how fast a server answered, since a dry run may not ask it."""

import json

from decidedly.models.resolving import ResolvedModel
from decidedly.running.results import Spending
from decidedly.running.resuming import model_settings, run_fingerprint
from decidedly.running.row_map import Pace
from decidedly.running.store import MONTH_S, WorkStore, key_of

_LEAST_REQUESTS = 5


class ServerPace:
    """This is the pace of one model on a server, with so many rows at once."""

    def __init__(self, store: WorkStore, model: ResolvedModel, concurrency: int | None) -> None:
        self._model = model
        self._workers = Pace.of(model, concurrency).workers
        self._paces = store.namespace("paces")
        settings = run_fingerprint(model_settings(model))
        self._key = key_of([settings, self._workers, model.requests_per_second])

    def note(self, spent: Spending) -> None:
        """Remember the pace of a run, unless it was too short to tell."""
        if spent.requests >= _LEAST_REQUESTS and spent.modelled_tokens:
            seconds_per_token = spent.seconds / spent.modelled_tokens
            self._paces.put({self._key: json.dumps(seconds_per_token).encode()}, MONTH_S)

    def seconds_for(self, planned: Spending) -> float | None:
        """Return a run's seconds. Only Jev's pace is known without a measurement."""
        from decidedly.models.endpoints import request_rate  # It brings the HTTP client.

        if stored := self._paces.get(self._key):
            seconds = float(json.loads(stored.value)) * planned.modelled_tokens
        elif self._model.kind == "jev" and self._model.base_url is None:
            seconds = planned.modelled_seconds / min(self._workers, planned.requests or 1)
        else:
            return None
        return max(seconds, planned.requests / request_rate(self._model))

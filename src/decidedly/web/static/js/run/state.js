// Where a run stands after some of its events. Live runs and opened traces are both drawn from it.

/** The first `steps` events, folded. A reply is stored as its `tries` and `result`. */
export function stateAt(events, steps = events.length) {
  const tries = new Map();
  const standing = { latencies: [] };
  for (const event of events.slice(0, steps)) {
    switch (event.type) {
      case "scouted":
        standing.scouted = event;
        break;
      case "drafted":
        tries.set(event.attempt, moved(tries.get(event.attempt), event));
        if (event.frontier.length) standing.weighed = event;
        break;
      case "graded":
        if (tries.has(event.attempt)) tries.get(event.attempt).grade = event.grade;
        break;
      case "exchanged":
        standing.exchange = event;
        standing.spent = event.spent;
        standing.latencies.push(event.seconds);
        break;
      case "finished":
        standing.result = event.result;
        standing.spent = event.result;
        break;
    }
  }
  return { ...standing, tries: [...tries.values()].sort((a, b) => a.attempt - b.attempt) };
}

function moved(before, { attempt, move, text, words, frontier, stop }) {
  const undone = undoneBy(move, before?.text ?? "", text);
  const earlier = before?.withdrawn ?? [];
  return {
    attempt,
    move,
    text,
    words,
    stop,
    frontier: frontier.length ? frontier : (before?.frontier ?? []),
    grade: before?.grade ?? null,
    undone,
    withdrawn: undone ? [...earlier, undone] : earlier,
  };
}

/** The text that a move took away, if it is that kind of move. */
function undoneBy(move, before, after) {
  if (move === "backtrack") return before.slice(sharedLength(before, after));
  return move.match(/^(?:take back|re-blank) (.*)/)?.[1] ?? "";
}

export function sharedLength(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length += 1;
  return length;
}

/** By nearest rank, so it is always a latency that was seen. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

// Which reply the inspector shows, and how far it is wound back.

import { fileStem } from "../format.js";
import { useEffect, useLayoutEffect, useMemo, useState } from "../preact.js";
import { stateAt } from "../run/state.js";
import { shownIn } from "./replies.js";
import { loadTrace } from "./store.js";
import { whenEnded } from "./tabs.js";

const NO_EVENTS = [];

/** The reply that the inspector shows, its events, and the step that they are wound to. */
export function useInspected({ id, turns }, run) {
  const [selected, setSelected] = useState({}); // a turn's index, and its conversation's id
  const select = (index) => setSelected({ id, index });
  const [step, onStep] = useState(null); // null follows the run's end
  const [stored, setStored] = useState(null);
  const turn = (selected.id === id && turns[selected.index]) || turns.at(-1);
  const reply = turn && shownIn(turn);
  const inMemory = reply && reply.id === run?.replyId;

  useLayoutEffect(() => onStep(null), [reply?.id, inMemory && run.running]);
  useEffect(() => {
    if (!reply || inMemory) return;
    let wanted = true;
    const keep = (events) => wanted && setStored({ replyId: reply.id, events });
    whenEnded(reply.id)
      .then(() => loadTrace(reply.id))
      .then(keep, () => keep(NO_EVENTS));
    return () => {
      wanted = false;
    };
  }, [reply?.id, inMemory]);

  const source = inMemory ? run : stored;
  const events = (reply && source?.replyId === reply.id && source.events) || NO_EVENTS;
  const steps = Math.min(step ?? events.length, events.length);
  const standing = useMemo(() => stateAt(events, steps), [events, steps]);
  const name = reply && `${fileStem(turn.question, reply.id)}.jsonl`;
  return { reply, name, events, steps, standing, rewound: steps < events.length, onStep, select };
}

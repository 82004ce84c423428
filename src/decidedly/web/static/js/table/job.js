// This tab's job on a table, answering or teaching, and the answers that it has brought so far.

import { useEffect, useMemo, useRef, useState } from "../preact.js";
import { startJob } from "./requests.js";
import { tellOtherTabs } from "./stored.js";

const DRAW_MS = 100;

export function useJob(stored) {
  const [job, setJob] = useState(null);
  const [ended, setEnded] = useState(null);
  const [arrived, setArrived] = useState({ key: null, rows: new Map() });
  const running = useRef(null);
  useEffect(() => () => running.current?.hangUp.abort(), []);

  /** Returns whether the job ran to its end. `onlyFree` spares rows that would need a request. */
  async function run(kind, { onlyFree } = {}) {
    if (running.current) return false;
    const hangUp = new AbortController();
    const ending = { kind, key: stored.table.answers_key, notes: [] };
    const starting = stored.settled().then(async (table) => {
      ending.key = table.answers_key;
      await stored.requireLabelsSaved();
      return startJob(table, onlyFree ? "updating" : kind, hangUp.signal);
    });
    running.current = { hangUp, starting };
    stored.ownJob.current = true;
    setEnded(null);
    setArrived({ key: null, rows: new Map() });
    setJob({ kind, activity: kind === "teaching" ? "Teaching" : "Loading the model" });
    try {
      await follow((await starting).messages, kind, ending);
    } catch (error) {
      ending.error = error.message;
    }
    if (hangUp.signal.aborted) return false;
    stored.ownJob.current = false;
    await stored.refresh();
    tellOtherTabs();
    // A refusal is news whatever has changed, so it is told of the table as it now is.
    setEnded(ending.error ? { ...ending, key: (await stored.settled()).answers_key } : ending);
    running.current = null;
    setJob(null);
    return Boolean(ending.spent);
  }

  async function follow(messages, kind, ending) {
    const rows = new Map();
    let drawing;
    const draw = () => {
      drawing = null;
      setArrived({ key: ending.key, rows });
    };
    for await (const message of messages) {
      if (message.type === "started") {
        ending.key = message.answers_key;
        tellOtherTabs();
      }
      if (message.type === "progress") setJob({ kind, notes: ending.notes, ...message });
      if (message.type === "loaded") setJob({ kind, notes: ending.notes, loaded: true });
      if (message.type === "note") ending.notes.push(message.text);
      if (message.type === "finished") ending.spent = message.spent;
      if (message.type === "row") rows.set(message.row, message);
      if (message.type === "row" && !drawing) drawing = setTimeout(draw, DRAW_MS);
    }
    if (rows.size) draw();
  }

  async function stop() {
    const started = await running.current?.starting.catch(() => null);
    started?.control("stop");
  }

  // What arrived under another key is about other questions, another model or another teaching.
  const { answers_key: key, answers: kept, failures: keptFailures } = stored.table;
  const live = useMemo(() => {
    const [answers, failures] = [[...kept], { ...keptFailures }];
    // Once the job has ended, the server has all of it, and marks it by the accuracy as it now is.
    for (const [row, message] of job && arrived.key === key ? arrived.rows : []) {
      if (message.error) failures[row] = message.error;
      else answers[row] = message.answers;
    }
    return { answers, failures };
  }, [arrived, key, kept, Boolean(job)]);
  return { job, ended: ended?.key === key ? ended : null, live, run, stop };
}

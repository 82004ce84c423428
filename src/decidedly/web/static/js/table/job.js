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

  /** Whether it ran to its end. */
  async function run(kind) {
    if (running.current) return false;
    const hangUp = new AbortController();
    const ending = { kind, key: stored.table.answers_key };
    const starting = stored.settled().then((table) => {
      ending.key = table.answers_key;
      return startJob(table, kind, hangUp.signal);
    });
    running.current = { hangUp, starting };
    stored.ownJob.current = true;
    setEnded(null);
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
      if (message.type === "progress") setJob({ kind, ...message });
      if (message.type === "loaded") setJob({ kind, loaded: true });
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
  const { answers_key: key, answers: kept } = stored.table ?? {};
  const live = useMemo(() => {
    const rows = arrived.key === key ? arrived.rows : new Map();
    const answers = kept?.map((each, row) => each ?? rows.get(row)?.answers ?? null);
    return { answers, failureAt: (row) => (answers[row] ? undefined : rows.get(row)?.error) };
  }, [arrived, key, kept]);
  return { job, ended: ended?.key === key ? ended : null, live, run, stop };
}

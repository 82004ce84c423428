// What choose and pick share: one question to a judging model, with progress, Stop and errors.

import { Flag, ModelSelect, Problem, Progress, SubmitOrStop } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { useModel } from "../remembered.js";
import { startRun } from "../server.js";

/**
 * The state is that of the latest question alone: `asked`, with its `progress`, and then its
 * `answer`, its `problem`, or that it was `stopped`.
 */
export function useAsking(route, config) {
  const [model, setModel] = useModel(config, "judge");
  const [state, setState] = useState({});
  const latest = useRef(null);

  /** Drops the question under way, if any, and shows `next` in its place. */
  function reset(next = {}) {
    latest.current?.abort();
    setState(next);
  }

  async function ask(body) {
    const asked = { model, ...body };
    if (state.progress && same(asked, state.asked)) return;
    reset({ asked, progress: { activity: `Loading ${model}` } });
    latest.current = new AbortController();
    const { signal } = latest.current;
    const show = (news) => signal.aborted || setState({ asked, ...news });
    try {
      for await (const message of (await startRun(route, asked, signal)).messages) {
        if (message.type === "progress") show({ progress: message });
        if (message.type === "loaded") show({ progress: { activity: "Deciding" } });
        if (message.type === "answered") return show({ answer: message.answer });
      }
      show({ stopped: true });
    } catch (error) {
      show({ problem: error.message });
    }
  }

  const stop = () => reset({ stopped: true });
  const isOutdatedBy = (body) => Boolean(state.answer) && !same({ model, ...body }, state.asked);
  return { ...state, model, setModel, ask, stop, reset, isOutdatedBy };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The foot of a form: the model, anything else, and the button that asks or stops. */
export function AskingBar({ config, asking, verb, children }) {
  return html`
    <div class="toolbar">
      <${ModelSelect} models=${config.models} value=${asking.model} onChange=${asking.setModel} />
      ${children}
      <${SubmitOrStop} verb=${verb} busy=${asking.progress} onStop=${asking.stop} />
    </div>
    ${asking.progress && html`<${Progress} ...${asking.progress} />`}
    ${asking.stopped && html`<${Flag}>Stopped before there was an answer.<//>`}
    <${Problem} text=${asking.problem} />
  `;
}

/** Brings an answer into view as it arrives, for a window too small to hold it beside its form. */
export function useRevealed(answer) {
  const ref = useRef();
  useEffect(() => {
    if (!answer) return;
    const { top } = ref.current.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) ref.current.scrollIntoView({ block: "nearest" });
  }, [answer]);
  return ref;
}

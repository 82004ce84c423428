// What choose and pick share: one question to a judging model, with progress, Stop and errors.

import { ModelSelect, Problem, Progress, SubmitOrStop } from "../parts.js";
import { html, useRef, useState } from "../preact.js";
import { startRun } from "../server.js";

export function useAsking(route, offer) {
  const [model, setModel] = useState(offer.to_judge);
  const [answer, setAnswer] = useState(null);
  const [progress, setProgress] = useState(null);
  const [problem, setProblem] = useState("");
  const starting = useRef(null);

  async function ask(body) {
    if (starting.current) return;
    setProblem("");
    setProgress({ activity: `Loading ${model}` });
    try {
      starting.current = startRun(route, { model, ...body });
      for await (const message of (await starting.current).messages) {
        if (message.type === "progress") setProgress(message);
        if (message.type === "loaded") setProgress({ activity: "Deciding" });
        if (message.type === "answered") setAnswer(message.answer);
      }
    } catch (error) {
      setProblem(error.message);
    }
    starting.current = null;
    setProgress(null);
  }

  const stop = async () => (await starting.current)?.order("stop");
  return { model, setModel, answer, setAnswer, progress, problem, setProblem, ask, stop };
}

/** The foot of a form: the model, anything else, and the button that asks or stops. */
export function AskingBar({ offer, asking, verb, children }) {
  return html`
    <div class="toolbar">
      <${ModelSelect} models=${offer.models} value=${asking.model} onChange=${asking.setModel} />
      ${children}
      <${SubmitOrStop} verb=${verb} busy=${asking.progress} onStop=${asking.stop} />
    </div>
    ${asking.progress && html`<${Progress} ...${asking.progress} />`}
    <${Problem} text=${asking.problem} />
  `;
}

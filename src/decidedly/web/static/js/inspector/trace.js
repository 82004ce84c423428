// The trace view: a recorded run, wound back and forth with no model.

import { FileButton, Problem, Progress } from "../parts.js";
import { html, useState } from "../preact.js";
import { Legend } from "../run/legend.js";
import { stateAt } from "../run/state.js";
import { Ending, Tries } from "../run/tries.js";
import { openTrace } from "../server.js";
import { Inspector, Rewound } from "./inspector.js";

export function Trace() {
  const [trace, setTrace] = useState(null);
  const [step, setStep] = useState(null);
  const [status, setStatus] = useState({});

  async function open(file) {
    setStatus({ activity: `Reading ${file.name}` });
    try {
      setTrace({ name: file.name, events: await openTrace(file) });
      setStep(null);
      setStatus({});
    } catch (error) {
      setStatus({ problem: error.message });
    }
  }

  const opener = html`<${FileButton} label="Open a trace" primary=${!trace} onFile=${open} />`;
  const news = html`
    ${status.activity && html`<${Progress} activity=${status.activity} />`}
    <${Problem} text=${status.problem} />
  `;
  if (!trace) {
    return html`
      <div class="scroller">
        <div class="column welcome">
          <h2>Replay a run,<br /><em>one decision at a time.</em></h2>
          <p>
            A trace holds every request and move of a reply, so it needs no model. Download one from
            the chat's inspector, or record one with <code>--trace FILE</code>.
          </p>
          <div>${opener}</div>
          ${news}
        </div>
      </div>
    `;
  }

  const { name, events } = trace;
  const [{ composer, messages }] = events;
  const steps = step ?? events.length;
  const standing = stateAt(events, steps);
  const winding = { events, steps, onStep: setStep };
  return html`
    <section class="stage" aria-label="Recorded run">
      <div class="toolbar conversations"><span class="file">${name}</span>${opener}</div>
      <div class="scroller">
        <div class="column">
          ${news}
          <${Legend} blanks=${composer === "diffuse"} />
          <article class="turn" tabindex="-1" data-refuge>
            <h2 class="question">${messages.at(-1)?.content}</h2>
            <${Tries} composer=${composer} ...${standing} live />
            ${steps < events.length && html`<${Rewound} ...${winding} />`}
            ${standing.result && html`<footer><${Ending} result=${standing.result} /></footer>`}
          </article>
        </div>
      </div>
    </section>
    <${Inspector} name=${name} standing=${standing} ...${winding} />
  `;
}

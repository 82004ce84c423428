// The inspector: what a run has cost, and what happened at any step of it.

import { count, counted, dollars, duration, tokensLabel } from "../format.js";
import { Bars, download, Flag } from "../parts.js";
import { html } from "../preact.js";
import { percentile } from "../run/state.js";
import { Exchange } from "./exchange.js";

/**
 * `standing` is that after `steps` events. `onStep(null)` asks to follow the run's end.
 * `name` is that of the downloaded file.
 */
export function Inspector({ name, events, steps, standing, onStep, children }) {
  const save = () =>
    download(
      name,
      events.map((event) => `${JSON.stringify(event)}\n`),
    );
  return html`
    <aside class="inspector" aria-label="Inspector">
      <div class="toolbar">
        ${children}
        <button type="button" class="quiet last" disabled=${!events.length} onClick=${save}>
          Download trace
        </button>
      </div>
      ${steps > 0 && html`<${StepPicker} events=${events} steps=${steps} onStep=${onStep} />`}
      <${Totals} spent=${standing.spent} latencies=${standing.latencies} />
      ${
        !events.length &&
        html`<p class="aside">
          Every request of a reply appears here, with the probabilities that came back. Press Pause
          before you ask, to go one round at a time.
        </p>`
      }
      <${Frontier} weighed=${standing.weighed} />
      ${standing.exchange && html`<${Exchange} exchange=${standing.exchange} />`}
    </aside>
  `;
}

/** Stands by a reply for as long as it is not drawn at its latest step. */
export function Rewound({ events, steps, onStep }) {
  return html`
    <div class="toolbar">
      <${Flag}>Wound back: ${counted(events.length - steps, "later step")} not shown.<//>
      <button type="button" onClick=${() => onStep(null)}>Go to the end</button>
    </div>
  `;
}

export function RunControls({ paused, held, order }) {
  return html`
    <button type="button" onClick=${() => order(paused ? "resume" : "pause")}>
      ${paused ? "Resume" : "Pause"}
    </button>
    <button type="button" aria-disabled=${!held} onClick=${() => held && order("step")}>
      Step
    </button>
  `;
}

function Totals({ spent, latencies }) {
  const latency = (share) => latencies.length > 0 && duration(percentile(latencies, share));
  const totals = [
    ["requests", spent && count(spent.requests)],
    [spent ? tokensLabel(spent) : "tokens", spent && count(spent.input_tokens)],
    [
      "modelled cost",
      spent && (spent.cost_usd === null ? "price not known" : dollars(spent.cost_usd)),
    ],
    ["time", spent && duration(spent.seconds)],
    ["p50 latency", latency(0.5)],
    ["p95 latency", latency(0.95)],
  ];
  return html`
    <dl class="totals">
      ${totals.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value || "–"}</dd></div>`)}
    </dl>
  `;
}

function StepPicker({ events, steps, onStep }) {
  const go = (step) => onStep(step >= events.length ? null : Math.max(1, step));
  const happened = describe(events[steps - 1]);
  return html`
    <section class="steps">
      <h3 class="eyebrow">Step ${count(steps)} of ${count(events.length)}</h3>
      <div class="toolbar">
        <button type="button" aria-label="Previous step" onClick=${() => go(steps - 1)}>‹</button>
        <input
          type="range"
          aria-label="Step"
          aria-valuetext="${steps} of ${events.length}: ${happened}"
          min="1"
          max=${events.length}
          value=${steps}
          onInput=${(event) => go(event.target.valueAsNumber)}
        />
        <button type="button" aria-label="Next step" onClick=${() => go(steps + 1)}>›</button>
      </div>
      <p class="happened">${happened}</p>
    </section>
  `;
}

function describe(event) {
  const who = event.attempt == null ? "All tries" : `Try ${event.attempt + 1}`;
  switch (event.type) {
    case "started":
      return `Started ${event.composer} on ${event.model}`;
    case "exchanged": {
      const questions = counted(Object.keys(event.request.questions).length, "question");
      return `Round ${event.round}: ${questions} answered`;
    }
    case "scouted":
      return `${who}: scouted ${event.words
        .slice(0, 12)
        .map((word) => word.text)
        .join(", ")}`;
    case "drafted":
      return `${who}: ${event.move}`;
    case "graded":
      return `${who}: graded ${event.grade.toFixed(2)} of 4`;
    case "discarded":
      return `${who}: threw away a look-ahead of ${counted(event.tokens, "token")}`;
    default:
      return `Finished: ${event.result.stop}`;
  }
}

function Frontier({ weighed }) {
  if (!weighed) return null;
  return html`
    <section>
      <h3 class="eyebrow">Frontier</h3>
      <p class="aside">
        The best that try ${weighed.attempt + 1} weighed, before “${weighed.move}”.
      </p>
      <${Bars} label="Frontier" options=${weighed.frontier} />
    </section>
  `;
}

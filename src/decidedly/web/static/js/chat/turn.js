// A question and the reply to it. Steering or retrying adds a reply, and the older ones stay.

import { clipped } from "../format.js";
import { Flag, Problem, Progress } from "../parts.js";
import { html } from "../preact.js";
import { Ending, flagOf, Tries } from "../run/tries.js";
import { inBrief } from "./recipe.js";
import { repeated, shownIn, textOf } from "./replies.js";

/**
 * `run` is set while this tab composes the reply, and `elsewhere` while another does. `moment` is
 * where it stands, if not at its end. `changed` is an earlier turn that it no longer follows from.
 */
export function Turn({ turn, run, elsewhere, moment, changed, busy, children, ...actions }) {
  const reply = shownIn(turn);
  const { tries, result, scouted } = moment || reply;
  const live = Boolean(run || elsewhere);
  return html`
    <article
      class="turn ${changed ? "outdated" : ""}"
      tabindex="-1"
      data-refuge
      aria-busy=${live}
    >
      <h2 class="question">${turn.question}</h2>
      ${reply.recipe.settings.context && html`<${GivenContext} text=${reply.recipe.settings.context} />`}
      ${changed && html`<${Outdated} question=${changed.question} />`}
      <${Tries}
        key=${reply.id}
        composer=${reply.recipe.composer}
        tries=${tries}
        result=${result}
        scouted=${scouted}
        live=${live || Boolean(moment)}
        turnedAt=${reply.turned_at}
        picked=${reply.picked}
        onRival=${!busy && actions.onRival}
        onPick=${!busy && actions.onPick}
      />
      ${children}
      ${run && html`<${Activity} run=${run} drafting=${tries.length > 0} />`}
      ${elsewhere && html`<${Progress} activity="Being composed in another tab" />`}
      <${Problem} text=${reply.error} />
      ${!live && html`<${Footer} turn=${turn} busy=${busy} ...${actions} />`}
    </article>
    <p class="unseen" role="status">${live ? "" : textOf(reply) || (reply.result && flagOf(reply.result))}</p>
  `;
}

function GivenContext({ text }) {
  return html`<details class="given aside"><summary>Its context</summary><p>${text}</p></details>`;
}

function Outdated({ question }) {
  return html`
    <${Flag}>
      This followed a different reply to “${clipped(question, 60)}”. Ask again to bring it up to date.
    <//>
  `;
}

function Activity({ run, drafting }) {
  if (run.progress) return html`<${Progress} ...${run.progress} />`;
  return !drafting && !run.held && html`<${Progress} activity="Weighing the first options" />`;
}

function Footer({ turn, busy, inspected, onShow, onRetry, onRetryAnew, onInspect }) {
  const { result, error, recipe } = shownIn(turn);
  const original = repeated(turn);
  const action = (label, onClick) =>
    html`<button type="button" class="quiet" disabled=${busy} onClick=${onClick}>${label}</button>`;
  return html`
    <footer>
      ${!result && !error && html`<p class="flag">Stopped before it was finished.</p>`}
      ${
        original > 0 &&
        html`<p class="flag">
          The same as reply ${original}: the likeliest word wins, and a seed only shuffles the
          options. For another, click a word and choose a rival.
        </p>`
      }
      ${result && html`<${Ending} result=${result} notes=${inBrief(recipe)} />`}
      <span class="actions">
        <${Versions} turn=${turn} busy=${busy} onShow=${onShow} />
        ${action("Ask again", onRetry)}
        ${onRetryAnew && action("Ask with the choices below", onRetryAnew)}
        <button type="button" class="quiet" aria-pressed=${inspected} onClick=${onInspect}>
          Inspect
        </button>
      </span>
    </footer>
  `;
}

function Versions({ turn: { replies, shown }, busy, onShow }) {
  if (replies.length < 2) return null;
  const button = (label, sign, to) => html`
    <button
      type="button"
      class="quiet"
      aria-label=${label}
      disabled=${busy || !replies[to]}
      onClick=${() => onShow(to)}
    >${sign}</button>
  `;
  return html`
    ${button("Earlier reply", "‹", shown - 1)}
    <span class="aside">${shown + 1} of ${replies.length}</span>
    ${button("Later reply", "›", shown + 1)}
  `;
}

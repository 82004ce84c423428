// A question and the reply to it. Steering or retrying adds a reply, and the older ones stay.

import { Problem, Progress } from "../parts.js";
import { html, useEffect, useRef } from "../preact.js";
import { Ending, Tries } from "../run/tries.js";
import { textOf } from "./conversations.js";

/** `run` is set while the reply is being composed, and `moment` while it is not at its end. */
export function Turn({ turn, run, moment, controls, busy, inspected, ...handlers }) {
  const { onShow, onRetry, onRival, onInspect } = handlers;
  const reply = turn.replies[turn.shown];
  const { tries, result, scouted } = moment || reply;
  const cutOff = !run && !reply.result && !reply.error;
  const article = useRef();
  useEffect(() => {
    // The rival or example that started this reply is gone, and the keyboard would lose its place.
    if (run && document.activeElement === document.body) article.current.focus();
  }, [reply.id, Boolean(run)]);
  return html`
    <article class="turn" tabindex="-1" aria-busy=${Boolean(run)} ref=${article}>
      <h2 class="question">${turn.question}</h2>
      <${Tries}
        key=${reply.id}
        composer=${reply.recipe.composer}
        tries=${tries}
        result=${result}
        scouted=${scouted}
        live=${Boolean(run || moment)}
        turnedAt=${reply.turned_at}
        onRival=${!busy && onRival}
      />
      ${run && html`<${Activity} run=${run} drafting=${tries.length > 0} controls=${controls} />`}
      <${Problem} text=${reply.error} />
      <footer hidden=${Boolean(run)}>
        ${cutOff && html`<p class="flag">Stopped before it was finished.</p>`}
        ${reply.result && html`<${Ending} result=${reply.result} />`}
        <span class="actions">
          <${Versions} turn=${turn} busy=${busy} onShow=${onShow} />
          <button type="button" class="quiet" disabled=${busy} onClick=${onRetry}>Ask again</button>
          <button type="button" class="quiet" aria-pressed=${inspected} onClick=${onInspect}>
            Inspect
          </button>
        </span>
      </footer>
    </article>
    <p class="unseen" role="status">${run ? "" : textOf(reply)}</p>
  `;
}

function Activity({ run, drafting, controls }) {
  if (run.progress) return html`<${Progress} ...${run.progress} />`;
  if (run.held)
    return html`<div class="toolbar"><p class="flag" role="status">Paused.</p>${controls}</div>`;
  return !drafting && html`<${Progress} activity="Weighing the first options" />`;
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

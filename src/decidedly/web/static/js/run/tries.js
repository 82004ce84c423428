// A reply as its tries, each drawn in its composer's own way. The winner comes first.

import { counted, percent, spaced, spendingLine, visible } from "../format.js";
import { Bars, tint } from "../parts.js";
import { html } from "../preact.js";
import { sharedLength } from "./state.js";
import { Words } from "./words.js";

const UNDOING = { diffuse: "Blanked again", spell: "Backtracked from" };
const ENDINGS = {
  interrupted: "Stopped",
  error: "Stopped by an error",
  cut: "The trace is cut short here",
  no_moves: "The composer found no way to go on",
  stalled: "The reply went round in a loop",
};

export function Tries({ composer, tries, result, scouted, live, turnedAt, picked, ...actions }) {
  const { onRival, onPick } = actions;
  if (!tries.length)
    return scouted && html`<${Weighed} label="Scouted" options=${scouted.words} />`;
  const ended = Boolean(result) || !live;
  // With no result, as after a reload, the first try stands for the reply.
  const won = (draft) => ended && draft.attempt === (picked ?? (result ?? tries[0]).attempt);
  const alone = tries.length === 1;
  const alternatives = alternativesAmong(tries, result);

  function row(draft) {
    const moving = !ended && !draft.stop;
    const number = alternatives.indexOf(draft) + 1;
    const place = won(draft) || alone ? "leading" : ended && !number ? "beaten" : "";
    const weighing =
      composer === "spell"
        ? html`<${Beam} frontier=${draft.frontier} />`
        : html`<${Weighed} label="Weighed" options=${draft.frontier} />`;
    const shown = ended ? withoutBlanks(draft) : draft;
    const unfilled = draft.words.length - shown.words.length;
    return html`
      <li key=${draft.attempt} class="try ${place}">
        <${Caption} ...${{ draft, alone, number, moving }} won=${won(draft)} />
        <${Words} draft=${shown} moving=${moving} turnedAt=${turnedAt} onRival=${onRival} />
        ${moving && weighing}
        ${draft.attempt === result?.attempt && result.source && html`<${Source} sentence=${result.source} />`}
        ${number > 0 && !won(draft) && onPick && html`<${PickButton} number=${number} onClick=${() => onPick(draft.attempt)} />`}
        ${unfilled > 0 && html`<p class="aside">Without ${counted(unfilled, "unfilled blank")}.</p>`}
        <${Withdrawn} label=${UNDOING[composer] ?? "Took back"} texts=${draft.withdrawn} />
      </li>
    `;
  }

  const rows = [...new Set([...tries.filter(won), ...alternatives, ...tries])]
    .filter(Boolean)
    .map(row);
  return html`<ol class="tries" data-composer=${composer}>${rows}</ol>`;
}

/** The tries that gave a result's alternatives, in order. One reply alone is no alternative. */
function alternativesAmong(tries, result) {
  if (!(result?.alternatives?.length > 1)) return [];
  const others = result.alternatives
    .slice(1)
    .map((text) => tries.find((attempt) => attempt.text === text));
  return [tries.find(({ attempt }) => attempt === result.attempt), ...others];
}

function PickButton({ number, onClick }) {
  return html`<button type="button" class="quiet" onClick=${onClick}>Use alternative ${number}</button>`;
}

function Source({ sentence }) {
  return html`<p class="source aside">From the context: <q>${sentence}</q></p>`;
}

/** The words of a draft's `text`. A blank's favourite was never placed, and is no part of it. */
function withoutBlanks(draft) {
  const words = draft.words.filter((word) => !word.blank);
  if (draft.words[0]?.blank && words.length) {
    words[0] = { ...words[0], lead: "", text: draft.text.slice(0, words[0].text.length) };
  }
  return { ...draft, words };
}

/** `number` is that of an alternative, or 0. Alternatives do not compete, so none is "best". */
function Caption({ draft, alone, number, won, moving }) {
  const finished = draft.stop === "complete";
  const graded = draft.grade !== null;
  const name = number ? `Alternative ${number}` : alone ? "Reply" : `Try ${draft.attempt + 1}`;
  const badge = finished && graded && !number ? "best" : "kept";
  return html`
    <p class="caption">
      <span class="eyebrow">${name}</span>
      ${won && !alone && html`<span class="badge">${badge}</span>`}
      ${!moving && !finished && html`<span>unfinished</span>`}
      ${graded && html`<span>graded ${draft.grade.toFixed(1)} of 4</span>`}
      ${moving && html`<span class="move">${draft.move}</span>`}
    </p>
  `;
}

function Weighed({ label, options }) {
  const chips = options.slice(0, 8).map(
    ({ text, probability }) => html`
      <span class="chip tinted" style=${tint(probability)}>
        ${text} · <span class="figure">${percent(probability)}</span>
      </span>
    `,
  );
  return html`<p class="weighed">${chips.length > 0 && html`<span>${label}</span>`}${chips}</p>`;
}

/** spell's open prefixes. What each shares with the first is faint, so that the forks stand out. */
function Beam({ frontier }) {
  const options = frontier.map(({ text, probability }) => {
    const fork = Math.min(sharedLength(text, frontier[0].text), text.length - 1);
    const shared = html`<span class="shared">${tail(text.slice(0, fork))}</span>`;
    return { text: [shared, visible(text.slice(fork))], probability };
  });
  return html`<div class="beam"><${Bars} label="The beam" options=${options} /></div>`;
}

const tail = (text) => (text.length > 36 ? `…${text.slice(-36)}` : text);

function Withdrawn({ label, texts }) {
  if (!texts.length) return null;
  const struck = texts.map((text) => html`<del>${visible(text)}</del>`);
  return html`<p class="withdrawn"><span>${label}</span>${struck}</p>`;
}

/** How a run ended, if not well, and what it took. */
export function Ending({ result, notes = [] }) {
  return html`
    ${flagOf(result) && html`<p class="flag">${flagOf(result)}</p>`}
    <span class="aside">${[result.composer, ...notes, spendingLine(result)].join(" · ")}</span>
  `;
}

export function flagOf({ stop, weak, text, answered = true }) {
  if (!answered) return "The context does not say.";
  if (stop === "complete") return weak && "A weak answer: the model doubts it.";
  const reason = ENDINGS[stop] ?? `Stopped by the limit “${spaced(stop)}”`;
  return `${reason}. ${text ? "This is the text so far." : "There was no text yet."}`;
}

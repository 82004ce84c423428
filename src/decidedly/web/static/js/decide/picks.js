// What pick found: each field's value, and its spans highlighted where they stand in the text.

import { percent } from "../format.js";
import { Bars } from "../parts.js";
import { html } from "../preact.js";

const HUES = [175, 40, 290, 230, 350, 125];

export function Picks({ answer }) {
  const fields = Object.entries(answer.fields).map(([name, picked], index) => ({
    ...picked,
    name,
    style: { "--hue": HUES[index % HUES.length] },
  }));
  const spans = fields
    .flatMap(({ name, style, ...field }) =>
      (field.items.length ? field.items : [field]).map((span) => ({ ...span, name, style })),
    )
    .filter(({ text }) => text !== null);
  return html`
    <div class="fields">${fields.map((field) => html`<${Field} ...${field} />`)}</div>
    <p class="marked card">${highlighted(answer.text, spans)}</p>
  `;
}

function Field({ name, style, ...picked }) {
  const { text, value, shown, reason, probability, items } = picked;
  const silent = text === null && value === null && !reason;
  return html`
    <section class="field picked" style=${style} aria-label=${name}>
      <h3><span>${name}</span><b>${shown}</b></h3>
      ${silent && html`<p>Not in the text (${percent(probability)} sure).</p>`}
      ${reason && html`<p class="flag">${value === null && "No value. "}${reason}</p>`}
      ${(items.length ? items : [picked]).map((span) => html`<${Spans} ...${span} />`)}
    </section>
  `;
}

function Spans({ text, probability, rivals }) {
  const options = text === null ? rivals : [{ text, probability }, ...rivals];
  return html`<${Bars} label="Probabilities" chosen=${text} options=${options} most=${3} />`;
}

/** The text, cut at every span's edge, since spans may overlap. Offsets count code points. */
function highlighted(text, spans) {
  const characters = [...text];
  const edges = new Set([0, characters.length, ...spans.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index];
    const piece = characters.slice(from, to).join("");
    const covering = spans.filter(({ start, end }) => start <= from && to <= end);
    if (!covering.length) return piece;
    const labels = covering
      .filter(({ end }) => end === to)
      .map(({ name, style }) => html`<small style=${style}>${name}</small>`);
    return html`<mark style=${covering.at(-1).style}>${piece}</mark>${labels}`;
  });
}

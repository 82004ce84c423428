// The pick view: each field's value, highlighted where it stands in the text.

import { percent, spendingLine } from "../format.js";
import { Bars } from "../parts.js";
import { html, useState } from "../preact.js";
import { AskingBar, useAsking } from "./asking.js";

const HUES = [175, 40, 290, 230, 350, 125];

export function Pick({ offer }) {
  const asking = useAsking("pick", offer);
  const [text, setText] = useState("Book a flight from Lisbon to New York on 3 May.");
  const [fields, setFields] = useState("origin, destination, date");

  function submit(event) {
    event.preventDefault();
    asking.ask({ text, fields: meanings(fields) });
  }

  return html`
    <div class="scroller">
      <div class="sheet">
        <header>
          <h2>Name the fields. <em>The model points at them.</em></h2>
          <p>Each value is a span of your text, so nothing can be made up.</p>
        </header>
        <form class="askbox card" onSubmit=${submit}>
          <label>
            <span class="eyebrow">Text</span>
            <textarea value=${text} onInput=${(event) => setText(event.target.value)} />
          </label>
          <label>
            <span class="eyebrow">Fields</span>
            <textarea
              rows="1"
              aria-describedby="fields-help"
              value=${fields}
              onInput=${(event) => setFields(event.target.value)}
            />
          </label>
          <p class="aside" id="fields-help">
            Names between commas, or one name=description to a line.
          </p>
          <${AskingBar} offer=${offer} asking=${asking} verb="Pick" />
        </form>
        ${asking.answer && html`<${Picks} answer=${asking.answer} />`}
        <p class="aside" role="status">${asking.answer && spendingLine(asking.answer)}</p>
      </div>
    </div>
  `;
}

function meanings(typed) {
  const entries = typed.split("\n").flatMap((line) => {
    const [names, ...meaning] = line.split("=");
    return names.split(",").map((name) => [name.trim(), meaning.join("=")]);
  });
  return Object.fromEntries(entries.filter(([name]) => name));
}

function Picks({ answer }) {
  const fields = Object.entries(answer.fields).map(([name, picked], index) => ({
    ...picked,
    name,
    style: { "--hue": HUES[index % HUES.length] },
  }));
  return html`
    <p class="marked card">${highlighted(answer.text, fields)}</p>
    <div class="fields">
      ${fields.map(
        ({ name, text, probability, rivals, style }) => html`
          <section class="field picked" style=${style} aria-label=${name}>
            <h3><span>${name}</span></h3>
            ${text === null && html`<p>Not in the text (${percent(probability)} sure).</p>`}
            <${Bars}
              label="Probabilities"
              chosen=${text}
              options=${text === null ? rivals : [{ text, probability }, ...rivals]}
            />
          </section>
        `,
      )}
    </div>
  `;
}

/** The text, cut at every span's edge, since spans may overlap. Offsets count code points. */
function highlighted(text, fields) {
  const characters = [...text];
  const found = fields.filter((field) => field.text !== null);
  const edges = new Set([0, characters.length, ...found.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index];
    const piece = characters.slice(from, to).join("");
    const covering = found.filter(({ start, end }) => start <= from && to <= end);
    if (!covering.length) return piece;
    const labels = covering
      .filter(({ end }) => end === to)
      .map(({ name, style }) => html`<small style=${style}>${name}</small>`);
    return html`<mark style=${covering.at(-1).style}>${piece}</mark>${labels}`;
  });
}

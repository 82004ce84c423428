// The key to a word's colour and underline.

import { percent } from "../format.js";
import { tint } from "../parts.js";
import { html } from "../preact.js";

const SAMPLES = { unsure: 0.1, torn: 0.5, sure: 0.95 };

export function Legend({ blanks }) {
  const sample = ([name, probability]) =>
    html`<span class="swatch tinted" style=${tint(probability)}>${name} ${percent(probability)}</span>`;
  return html`
    <p class="legend aside">
      <span>Colour and underline show a word's probability:</span>
      <span>${Object.entries(SAMPLES).map(sample)}</span>
      ${blanks && html`<span>A dashed word is only the favourite for a blank.</span>`}
      <span>Click a word for its rivals.</span>
    </p>
  `;
}

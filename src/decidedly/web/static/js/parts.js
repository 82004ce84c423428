// Small pieces that several views share.

import { count, percent, visible } from "./format.js";
import { html, useRef } from "./preact.js";

export function Problem({ text }) {
  return text && html`<p class="problem" role="alert">${text}</p>`;
}

/** What the server is busy with; `share` is from 0 to 1, if it is known. */
export function Progress({ activity, share }) {
  return html`
    <div class="progress" role="status">
      <span>${activity}…</span>
      ${
        share == null
          ? html`<progress key="endless" aria-label=${activity} />`
          : html`<progress key="known" aria-label=${activity} value=${share} />`
      }
    </div>
  `;
}

/** The style that gives an element the colour and the measure of a probability. */
export const tint = (probability) => ({ "--p": probability });

export function Bar({ text, probability, chosen }) {
  return html`
    <span class="bar tinted ${chosen ? "chosen" : ""}" style=${tint(probability)}>
      <span class="bar-text">${typeof text === "string" ? visible(text) : text}</span>
      <span class="figure">${percent(probability)}</span>
    </span>
  `;
}

/** The first `most` of some options, each `{text, probability}`, and the chosen one. */
export function Bars({ options, label, chosen, most = 8 }) {
  const shown = options.filter(({ text }, index) => index < most || text === chosen);
  const hidden = options.length - shown.length;
  const row = (option) => html`<li><${Bar} ...${option} chosen=${option.text === chosen} /></li>`;
  return html`
    <ol class="bars" aria-label=${label}>
      ${shown.map(row)}
      ${hidden > 0 && html`<li class="aside">and ${count(hidden)} more</li>`}
    </ol>
  `;
}

export function ModelSelect({ models, value, onChange }) {
  return html`
    <select aria-label="Model" value=${value} onChange=${(event) => onChange(event.target.value)}>
      ${models.map(
        ({ name, download_mb }) => html`
          <option value=${name}>
            ${name}${download_mb && ` (${count(download_mb)} MB download)`}
          </option>
        `,
      )}
    </select>
  `;
}

/** A form's submit button, which becomes Stop while there is something to stop. */
export function SubmitOrStop({ verb, busy, onStop }) {
  return busy
    ? html`<button key="stop" type="button" class="primary stop" onClick=${onStop}>Stop</button>`
    : html`<button key="submit" class="primary">${verb}</button>`;
}

export function FileButton({ label, onFile, primary }) {
  const input = useRef();
  function take({ target }) {
    const [file] = target.files;
    if (file) onFile(file);
    target.value = ""; // so that the same file, once mended, can be opened again
  }
  return html`
    <button type="button" class=${primary && "primary"} onClick=${() => input.current.click()}>
      ${label}
    </button>
    <input type="file" hidden ref=${input} onChange=${take} />
  `;
}

export function Examples({ texts, onPick }) {
  return html`
    <div class="examples" role="group" aria-label="Examples">
      ${texts.map(
        (text) => html`<button type="button" onClick=${() => onPick(text)}>${text}</button>`,
      )}
    </div>
  `;
}

export function download(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

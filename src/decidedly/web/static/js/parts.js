// Small pieces that several views share.

import { count, percent, visible } from "./format.js";
import { html, useRef, useState } from "./preact.js";

export function Problem({ text }) {
  return text && html`<p class="problem" role="alert">${text}</p>`;
}

/** A notice that something on show is not what it might be taken for. */
export function Flag({ children }) {
  return html`<p class="flag" role="status">${children}</p>`;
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
  const few = options.filter(({ text }, index) => index < most || text === chosen);
  const [shown, more] = useMore(options, few);
  const row = (option) => html`<li><${Bar} ...${option} chosen=${option.text === chosen} /></li>`;
  return html`
    <ol class="bars" aria-label=${label}>
      ${shown.map(row)}
      ${more && html`<li key="more">${more}</li>`}
    </ol>
  `;
}

/** What to show of a long list, `few` or `all`, and the button that switches between them. */
export function useMore(all, few) {
  const [open, setOpen] = useState(false);
  const hidden = all.length - few.length;
  const button = html`
    <button type="button" class="more aside" aria-expanded=${open} onClick=${() => setOpen(!open)}>
      ${open ? "show fewer" : `and ${count(hidden)} more`}
    </button>
  `;
  return [open ? all : few, hidden > 0 && button];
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

/**
 * A form's submit button, which becomes Stop while there is something to stop. It stays one
 * element, to keep the focus. A double-click or a held key counts once, or it would undo itself.
 */
export function SubmitOrStop({ verb, busy, onStop }) {
  function onClick(event) {
    const repeat = event.detail > 1;
    if (busy || repeat) event.preventDefault();
    if (busy && !repeat) onStop();
  }
  return html`
    <button
      type=${busy ? "button" : "submit"}
      class="primary ${busy ? "stop" : ""}"
      onClick=${onClick}
      onKeyDown=${(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    >
      ${busy ? "Stop" : verb}
    </button>
  `;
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

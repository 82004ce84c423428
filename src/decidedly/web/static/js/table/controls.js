// Buttons that a double-click cannot trip, and that keep the focus while they are out of use.

import { html } from "../preact.js";

/** The second click of a pair would land on whatever the first has put there. */
export const once = (action) => (event) => event.detail > 1 || action(event);

export function Button({ off, onClick, children, ...attributes }) {
  return html`
    <button
      type="button"
      aria-disabled=${Boolean(off)}
      onClick=${once((event) => off || onClick(event))}
      onMouseDown=${(event) => event.detail > 1 && event.preventDefault()}
      onKeyDown=${(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      ...${attributes}
    >
      ${children}
    </button>
  `;
}

export function JobButton({ running, off, primary, onStart, onStop, children }) {
  return html`
    <${Button}
      class="job ${running ? "primary stop" : primary ? "primary" : ""}"
      off=${off && !running}
      onClick=${running ? onStop : onStart}
    >
      ${running ? "Stop" : children}
    <//>
  `;
}

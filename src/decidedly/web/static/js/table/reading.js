// The form that shows and sets how a file is read: its sheet, its header row and so on.

import { Problem } from "../parts.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { Button } from "./controls.js";

const SEPARATORS = ["comma", "semicolon", "tab", "pipe", "space", "none"];
const ENCODINGS = ["utf-8", "cp1252", "utf-16", "cp1251", "shift_jis", "gb18030"];

/** Returns how a table was read, in a few words. */
export function readingSummary({ values: { sheet, separator, header_row } }) {
  const parts = [
    sheet && `sheet ${sheet}`,
    separator && (separator === "none" ? "one column" : `${separator}-separated`),
    header_row && `header in row ${header_row}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** `onRead` is given the settings, and returns why they were refused, if they were. */
export function ReadingForm({ name, reading, doubt = "", onRead, onClose }) {
  const [values, setValues] = useState(reading.values);
  const [problem, setProblem] = useState(doubt);
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);

  function bound(setting) {
    // Another sheet has its header wherever it has.
    const reset = setting === "sheet" ? { header_row: null } : {};
    const onInput = ({ target }) => setValues({ ...values, ...reset, [setting]: target.value });
    return { value: values[setting] ?? "", onInput };
  }

  const select = (setting, choices) => html`
    <select ...${bound(setting)}>
      <option value="">find out</option>
      ${[...new Set([...choices, values[setting]])]
        .filter(Boolean)
        .map((choice) => html`<option value=${choice}>${choice}</option>`)}
    </select>
  `;
  const controls = {
    sheet: () => select("sheet", reading.sheets),
    header_row: () =>
      html`<input type="number" min="1" placeholder="find out" ...${bound("header_row")} />`,
    separator: () => select("separator", SEPARATORS),
    quoting: () => select("quoting", ["csv", "none"]),
    encoding: () => html`
      <input list="encodings" placeholder="utf-8" ...${bound("encoding")} />
      <datalist id="encodings">${ENCODINGS.map((each) => html`<option value=${each} />`)}</datalist>
    `,
  };

  async function read(event) {
    event.preventDefault();
    setProblem(await onRead(values));
  }

  return html`
    <dialog class="questions reading card" aria-label="Reading" ref=${dialog} onClose=${onClose}>
      <form onSubmit=${read}>
        <h2>How should ${name} be read?</h2>
        <${Problem} text=${problem} />
        <div class="reading-settings">
          ${Object.keys(reading.values).map(
            (setting) => html`
              <label>
                <span class="eyebrow">${setting.replace("_", " ")}</span>
                ${controls[setting]()}
              </label>
            `,
          )}
        </div>
        <div class="toolbar">
          <div class="toolbar last">
            <${Button} class="quiet" onClick=${() => dialog.current.close()}>Cancel<//>
            <button type="submit" class="primary">Read</button>
          </div>
        </div>
      </form>
    </dialog>
  `;
}

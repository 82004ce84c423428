// A draft's words, tinted by probability, and the rivals of the one that is selected.

import { percent, visible } from "../format.js";
import { Bar, tint } from "../parts.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../preact.js";

const ALONG = { ArrowLeft: -1, ArrowRight: 1 };
const AMONG = { ArrowUp: -1, ArrowDown: 1 };

/** `onRival(words, rival)` gets the draft up to the selected word. Without it, rivals are inert. */
export function Words({ draft, moving, turnedAt, onRival }) {
  const { words } = draft;
  const line = useRef();
  const [selected, select] = useState(null);
  // When blanks are dropped, the same index is another word.
  useLayoutEffect(() => select(null), [words.some((word) => word.blank)]);
  // The line is one stop for the Tab key, and arrow keys move along it.
  const [focused, setFocused] = useState(0);
  const focus = (index) => line.current.querySelectorAll(".word")[index]?.focus();

  function onKeyDown(event) {
    const { key, target, currentTarget } = event;
    if (key in ALONG && line.current.contains(target)) focus(focused + ALONG[key]);
    if (key in AMONG && selected !== null) {
      event.preventDefault(); // or the conversation would scroll too
      const stops = [...currentTarget.querySelectorAll("[aria-expanded=true], .rivals button")];
      stops[Math.max(0, stops.indexOf(target)) + AMONG[key]]?.focus();
    }
    if (key === "Escape" && selected !== null) {
      focus(selected);
      select(null);
    }
  }

  const buttons = words.map(
    (word, index) => html`
      <span key="${index} ${word.blank} ${word.text.toLowerCase()}">${word.lead}<button
        type="button"
        class="word tinted ${word.blank ? "blank" : ""} ${index === turnedAt ? "turned" : ""}"
        style=${tint(word.probability)}
        aria-label="${spoken(word)}, ${percent(word.probability)}"
        aria-expanded=${index === selected}
        tabindex=${index === Math.min(focused, words.length - 1) ? 0 : -1}
        onFocus=${() => setFocused(index)}
        onClick=${() => select(index === selected ? null : index)}
      >${word.text.replace(/[\n\t]/, visible)}</button></span>
    `,
  );
  const opened = words[selected];
  // A reply can go on only from an unbroken start.
  const steerable = onRival && !words.slice(0, selected).some((word) => word.blank);
  const turn = steerable && ((rival) => onRival(words.slice(0, selected + 1), rival));
  return html`
    <div onKeyDown=${onKeyDown}>
      <p class="words" ref=${line}>
        ${buttons}${closingMark(draft)}
        ${moving && draft.move.startsWith("take back") && html` <del>${draft.undone}</del>`}
        ${moving && html`<span class="caret" />`}
      </p>
      ${opened && html`<${Rivals} key=${selected} word=${opened} onChoose=${turn} />`}
    </div>
  `;
}

function spoken(word) {
  if (word.blank) return `blank, leaning to ${word.text || "no word"}`;
  return word.text === " " ? "space" : visible(word.text);
}

/** A finished reply's text ends in a mark that is not one of its words. */
function closingMark({ text, words, stop }) {
  const written = words.map((word) => word.lead + word.text).join("");
  return stop === "complete" ? text.slice(written.length) : "";
}

function Rivals({ word, onChoose }) {
  const panel = useRef();
  useEffect(() => {
    panel.current.scrollIntoView({ block: "nearest" });
  }, []);
  const rows = word.rivals.map((rival, index) => {
    const bar = html`<${Bar} ...${rival} />`;
    if (!onChoose) return html`<li>${bar}</li>`;
    return html`<li><button type="button" onClick=${() => onChoose(index)}>${bar}</button></li>`;
  });
  return html`
    <div class="rivals" role="group" aria-label="Rivals of ${spoken(word)}" ref=${panel}>
      <ol class="bars">
        ${!word.blank && html`<li><${Bar} ...${word} chosen /></li>`}
        ${rows}
      </ol>
      <p class="aside">${advice(rows.length, onChoose)}</p>
    </div>
  `;
}

function advice(rivals, canChoose) {
  if (!rivals) return "Nothing else had a chance here.";
  return canChoose
    ? "Choose a rival, and the reply goes on from there."
    : "What else was on offer.";
}

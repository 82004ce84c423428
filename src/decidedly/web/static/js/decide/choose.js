// The choose view: an intent becomes one value for each field of a menu.

import { clipped, spendingLine } from "../format.js";
import { Bars, Examples, FileButton, Flag, useMore } from "../parts.js";
import { html, useState } from "../preact.js";
import { openOptions } from "../server.js";
import { AskingBar, useAsking, useRevealed } from "./asking.js";
import { Passage } from "./passage.js";

const INTENTS = ["Slow and big, like an old book", "A fast, dark terminal", "Calm, by the sea"];
const MOST_OPTIONS = 5;
const MOST_NAMES = 12;

export function Choose({ config }) {
  const asking = useAsking("choose", config);
  const [intent, setIntent] = useState("");
  const [upload, setUpload] = useState(null); // null is the bundled reading menu
  const { answer } = asking;
  const busy = Boolean(asking.progress);
  const bodyFor = (text) => ({ intent: text, options: upload?.file });
  const outdated = asking.isOutdatedBy(bodyFor(intent));
  const outcome = useRevealed(answer);

  function ask(text) {
    setIntent(text);
    asking.ask(bodyFor(text));
  }

  function switchMenu(loaded) {
    setUpload(loaded);
    asking.reset();
  }

  const load = (file) =>
    openOptions(file).then(switchMenu, (error) => asking.reset({ problem: error.message }));

  function submit(event) {
    event.preventDefault();
    ask(intent);
  }

  const source = upload?.file.name ?? "a reading app";
  const back = html`<button type="button" onClick=${() => switchMenu(null)}>Reading menu</button>`;
  const fields = answer?.fields ?? upload?.fields ?? config.reading_menu;
  return html`
    <div class="scroller">
      <div class="sheet">
        <header>
          <h2>Say what you want. <em>The model sets the menu.</em></h2>
          <p>It can only choose values that are on offer: here, those of ${source}.</p>
        </header>
        <form class="askbox card" onSubmit=${submit}>
          <input
            aria-label="Intent"
            data-refuge
            placeholder=${upload ? "What do you want?" : "How would you like to read?"}
            value=${intent}
            onInput=${(event) => setIntent(event.target.value)}
          />
          <${AskingBar} config=${config} asking=${asking} verb="Choose">
            ${!busy && html`<${FileButton} label="Load options" onFile=${load} />`}
            ${!busy && upload && back}
          <//>
        </form>
        ${!upload && html`<${Examples} texts=${INTENTS} onPick=${ask} />`}
        ${outdated && html`<${Outdated} ...${asking.asked} />`}
        <div class="outcome ${outdated ? "outdated" : ""}" ref=${outcome}>
          ${!upload && html`<${Passage} look=${answer?.passage_style} />`}
          <div class="fields">${fields.map((field) => html`<${Field} ...${field} />`)}</div>
        </div>
        <p class="aside" role="status">${answer && spendingLine(answer.spent)}</p>
      </div>
    </div>
  `;
}

function Outdated({ intent, model }) {
  return html`<${Flag}>This is what ${model} chose for “${clipped(intent, 80)}”. Choose again.<//>`;
}

function Field({ name, options, chosen, rule }) {
  return html`
    <section class="field" aria-label=${name}>
      <h3><span>${name}</span><b>${chosen}</b></h3>
      ${
        chosen === undefined
          ? html`<${Names} names=${options.map((option) => option.text)} />`
          : html`<${Bars} label=${name} options=${options} chosen=${chosen} most=${MOST_OPTIONS} />`
      }
      ${
        rule &&
        html`<p class="aside">A rule of the menu outweighs the favourite: ${clipped(rule, 300)}.</p>`
      }
    </section>
  `;
}

function Names({ names }) {
  const [shown, more] = useMore(names, names.slice(0, MOST_NAMES));
  return html`<p class="aside">${shown.join(", ")} ${more}</p>`;
}

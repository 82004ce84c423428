// The choose view: an intent becomes one value for each field of a menu.

import { count, spendingLine } from "../format.js";
import { Bars, Examples, FileButton } from "../parts.js";
import { html, useState } from "../preact.js";
import { openOptions } from "../server.js";
import { AskingBar, useAsking } from "./asking.js";
import { Passage } from "./passage.js";

const INTENTS = ["Slow and big, like an old book", "A fast, dark terminal", "Calm, by the sea"];
const MOST_OPTIONS = 5;

export function Choose({ offer }) {
  const asking = useAsking("choose", offer);
  const [intent, setIntent] = useState("");
  const [upload, setUpload] = useState(null); // null is the bundled reading menu
  const { answer } = asking;
  const busy = Boolean(asking.progress);

  function ask(text) {
    setIntent(text);
    asking.ask({ intent: text, options: upload?.file });
  }

  function switchMenu(loaded) {
    setUpload(loaded);
    asking.setAnswer(null);
    asking.setProblem("");
  }

  const load = (file) =>
    openOptions(file).then(switchMenu, (error) => asking.setProblem(error.message));

  function submit(event) {
    event.preventDefault();
    ask(intent);
  }

  const source = upload?.file.name ?? "a reading app";
  const back = html`<button type="button" onClick=${() => switchMenu(null)}>Reading menu</button>`;
  const fields = answer?.fields ?? upload?.fields ?? offer.reading_menu;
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
            placeholder=${upload ? "What do you want?" : "How would you like to read?"}
            value=${intent}
            onInput=${(event) => setIntent(event.target.value)}
          />
          <${AskingBar} offer=${offer} asking=${asking} verb="Choose">
            ${!busy && html`<${FileButton} label="Load options" onFile=${load} />`}
            ${!busy && upload && back}
          <//>
        </form>
        ${!upload && html`<${Examples} texts=${INTENTS} onPick=${ask} />`}
        <div class="outcome">
          ${!upload && html`<${Passage} look=${answer?.look} />`}
          <div class="fields">${fields.map((field) => html`<${Field} ...${field} />`)}</div>
        </div>
        <p class="aside" role="status">${answer && spendingLine(answer.spent)}</p>
      </div>
    </div>
  `;
}

function Field({ name, options, chosen }) {
  const overruled =
    options.find(({ text }) => text === chosen)?.probability < options[0].probability;
  return html`
    <section class="field" aria-label=${name}>
      <h3><span>${name}</span><b>${chosen}</b></h3>
      ${
        chosen === undefined
          ? html`<p class="aside">${listed(options.map((option) => option.text))}</p>`
          : html`<${Bars} label=${name} options=${options} chosen=${chosen} most=${MOST_OPTIONS} />`
      }
      ${overruled && html`<p class="aside">A rule of the menu outweighs the favourite.</p>`}
    </section>
  `;
}

function listed(names, most = 12) {
  const more = names.length > most ? ` and ${count(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + more;
}

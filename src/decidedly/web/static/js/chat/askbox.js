// The box to ask in, with the choice of composer, model and settings: together, the recipe.

import { spaced } from "../format.js";
import { ModelSelect, SubmitOrStop } from "../parts.js";
import { html, useId, useState } from "../preact.js";

const MANNERS = {
  say: "word by word",
  talk: "add, take back",
  diffuse: "fill the blanks",
  spell: "letter by letter",
};
const SEED = { name: "seed", type: "integer", default: 0, description: "shuffles the options" };

export function useRecipe(offer) {
  const [composer, setComposer] = useState(offer.composer);
  const [model, setModel] = useState(offer.to_compose);
  const [typedByComposer, setTypedByComposer] = useState({});
  const typed = typedByComposer[composer] ?? {};
  const setTyped = (values) => setTypedByComposer({ ...typedByComposer, [composer]: values });

  // Values go as they were typed, as on the command line. The server checks them.
  const controls = [SEED, ...offer.composers[composer]];
  const changes = controls
    .filter(({ name }) => typed[name]?.trim())
    .map(({ name, type }) => [name, type === "array" ? [typed[name]] : typed[name]]);
  const { seed = 0, ...settings } = Object.fromEntries(changes);
  const recipe = { composer, model, seed, settings };
  return { recipe, controls, typed, changed: changes.length, setComposer, setModel, setTyped };
}

export function AskBox({ offer, form, busy, onAsk, onStop }) {
  const [question, setQuestion] = useState("");
  const [adjusting, setAdjusting] = useState(false);

  async function submit(event) {
    event.preventDefault();
    if (busy || !(await onAsk(question))) return;
    setQuestion((typed) => (typed === question ? "" : typed));
    setAdjusting(false);
  }

  function onKeyDown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  }

  return html`
    <form class="askbox card" onSubmit=${submit}>
      ${adjusting && html`<${Settings} form=${form} />`}
      <textarea
        aria-label="Question"
        placeholder="Ask a question"
        rows="1"
        value=${question}
        onInput=${(event) => setQuestion(event.target.value)}
        onKeyDown=${onKeyDown}
      />
      <div class="toolbar">
        <select
          aria-label="Composer"
          value=${form.recipe.composer}
          onChange=${(event) => form.setComposer(event.target.value)}
        >
          ${Object.keys(offer.composers).map(
            (name) =>
              html`<option value=${name}>${name}${MANNERS[name] && `: ${MANNERS[name]}`}</option>`,
          )}
        </select>
        <${ModelSelect}
          models=${offer.models}
          value=${form.recipe.model}
          onChange=${form.setModel}
        />
        <button
          type="button"
          class="quiet"
          aria-expanded=${adjusting}
          onClick=${() => setAdjusting(!adjusting)}
        >
          Settings${form.changed > 0 && ` (${form.changed})`}
        </button>
        <${SubmitOrStop} verb="Ask" busy=${busy} onStop=${onStop} />
      </div>
    </form>
  `;
}

function Settings({ form: { recipe, controls, typed, setTyped } }) {
  return html`
    <div class="settings" role="group" aria-label="Settings of ${recipe.composer}">
      ${controls.map(
        (control) => html`
          <${Setting}
            key="${recipe.composer} ${control.name}"
            control=${control}
            value=${typed[control.name] ?? ""}
            onInput=${(event) => setTyped({ ...typed, [control.name]: event.target.value })}
          />
        `,
      )}
    </div>
  `;
}

/** An empty value stands for the default. */
function Setting({ control, ...entry }) {
  const id = useId();
  const usual = String(control.default ?? "");
  const shared = { id, "aria-describedby": `${id}-about`, ...entry };
  const option = (choice) =>
    html`<option value=${choice === usual ? "" : choice}>${choice}</option>`;
  const Field = ["array", "string"].includes(control.type) ? "textarea" : "input";
  return html`
    <div>
      <label for=${id}>${spaced(control.name)}</label>
      ${
        control.choices
          ? html`<select ...${shared}>${control.choices.map(String).map(option)}</select>`
          : html`<${Field} rows="1" placeholder=${usual} ...${shared} />`
      }
      <p class="aside" id="${id}-about">${control.description}</p>
    </div>
  `;
}

// The box to ask in, with the choice of composer, model, context and settings.

import { ModelSelect, SubmitOrStop } from "../parts.js";
import { html, useState } from "../preact.js";
import { Context, Settings } from "./recipe.js";

const MANNERS = {
  say: "word by word",
  talk: "add, take back",
  diffuse: "fill the blanks",
  spell: "letter by letter",
};

export function AskBox({ config, form, busy, onAsk, onStop }) {
  const [question, setQuestion] = useState("");
  const [opened, open] = useState(null); // the panel that is open

  async function submit(event) {
    event.preventDefault();
    if (busy || !(await onAsk(question))) return;
    setQuestion((typed) => (typed === question ? "" : typed));
    open(null);
  }

  function submitOnEnter(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  }

  function closeOnEscape({ key, currentTarget }) {
    if (key !== "Escape" || !opened) return;
    currentTarget.querySelector("[aria-expanded=true]")?.focus();
    open(null);
  }

  // A panel follows its button, so that Tab leads into it. The style sheet draws it above.
  const disclosure = (Panel, label) => html`
    <button
      type="button"
      class="quiet"
      aria-expanded=${opened === Panel.name}
      onClick=${() => open(opened === Panel.name ? null : Panel.name)}
    >
      ${label}
    </button>
    ${opened === Panel.name && html`<${Panel} form=${form} />`}
  `;

  return html`
    <form class="askbox card" onSubmit=${submit} onKeyDown=${closeOnEscape}>
      <textarea
        aria-label="Question"
        placeholder="Ask a question"
        rows="1"
        data-refuge
        value=${question}
        onInput=${(event) => setQuestion(event.target.value)}
        onKeyDown=${submitOnEnter}
      />
      <div class="toolbar">
        <select
          aria-label="Composer"
          value=${form.recipe.composer}
          onChange=${(event) => form.setComposer(event.target.value)}
        >
          ${Object.keys(config.composers).map(
            (name) =>
              html`<option value=${name}>${name}${MANNERS[name] && `: ${MANNERS[name]}`}</option>`,
          )}
        </select>
        <${ModelSelect}
          models=${config.models}
          value=${form.recipe.model}
          onChange=${form.setModel}
        />
        ${
          form.takesContext &&
          disclosure(Context, form.recipe.settings.context ? "Context ✓" : "Context")
        }
        ${disclosure(Settings, form.changed ? `Settings (${form.changed})` : "Settings")}
        <${SubmitOrStop} verb="Ask" busy=${busy} onStop=${onStop} />
      </div>
    </form>
  `;
}

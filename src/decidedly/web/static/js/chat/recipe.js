// The recipe of the next reply: its composer, model, seed and settings, and the fields to set them.

import { count, spaced } from "../format.js";
import { Flag } from "../parts.js";
import { html, useId } from "../preact.js";
import { useModel, useRemembered } from "../remembered.js";

const SEED = { name: "seed", type: "integer", default: 0, description: "shuffles the options" };
// These have a panel of their own.
const OF_THE_CONTEXT = ["context", "grounded"];
// These come first, ahead of the composer's constants.
const FOREMOST = ["seed", "alternatives"];

export function useRecipe(config) {
  const composing = useModel(config, "compose");
  const grounding = useModel(config, "ground");
  const [wanted, setComposer] = useRemembered(
    "sessionStorage",
    "composer",
    config.default_composer,
  );
  const [typedByComposer, setTypedByComposer] = useRemembered("sessionStorage", "settings", {});
  const composer = Object.hasOwn(config.composers, wanted) ? wanted : config.default_composer;
  const typed = typedByComposer[composer] ?? {};
  const type = (name, value) =>
    setTypedByComposer({ ...typedByComposer, [composer]: { ...typed, [name]: value } });
  const [model, setModel] = typed.grounded ? grounding : composing;

  /** Takes the context of a conversation's latest recipe, or none if it has no turns. */
  function takeContextOf(recipe) {
    const { context = "", grounded = "" } = recipe?.settings ?? {};
    const say = { ...typedByComposer.say, context, grounded };
    setTypedByComposer({ ...typedByComposer, say });
  }

  // Values go as they were typed, as on the command line. The server checks them.
  const controls = [SEED, ...config.composers[composer]];
  const changes = controls
    .filter(({ name }) => typed[name]?.trim())
    .map(({ name, type }) => [name, type === "array" ? linesOf(typed[name]) : typed[name]]);
  const { seed = 0, ...settings } = Object.fromEntries(changes);
  const general = controls
    .filter(({ name }) => !OF_THE_CONTEXT.includes(name))
    .sort((a, b) => FOREMOST.includes(b.name) - FOREMOST.includes(a.name));
  return {
    recipe: { composer, model, seed, settings },
    controls: general,
    changed: general.filter(({ name }) => typed[name]?.trim()).length,
    takesContext: general.length < controls.length,
    model: config.models.find(({ name }) => name === model),
    typed,
    type,
    setComposer,
    setModel,
    takeContextOf,
  };
}

const linesOf = (text) => text.split("\n").filter((line) => line.trim());

/** A recipe's seed and changed settings, in a few words. */
export function inBrief({ seed, settings }) {
  function told([name, value]) {
    if (value === "true") return spaced(name);
    const long = name === "context" || String(value).length > 20;
    return long ? `own ${spaced(name)}` : `${spaced(name)} ${value}`;
  }
  return Object.entries({ ...(Number(seed) ? { seed } : {}), ...settings }).map(told);
}

export function Settings({ form: { recipe, controls, typed, type } }) {
  return html`
    <div class="settings panel" role="group" aria-label="Settings of ${recipe.composer}">
      ${controls.map(
        (control) => html`
          <${Setting}
            key="${recipe.composer} ${control.name}"
            control=${control}
            value=${typed[control.name] ?? ""}
            onInput=${(event) => type(control.name, event.target.value)}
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

export function Context({ form: { model, typed, type } }) {
  return html`
    <div class="context panel">
      <textarea
        aria-label="Context"
        placeholder="Paste a text to ask about"
        value=${typed.context ?? ""}
        onInput=${(event) => type("context", event.target.value)}
      />
      <label>
        <input
          type="checkbox"
          checked=${Boolean(typed.grounded)}
          onChange=${(event) => type("grounded", event.target.checked ? "true" : "")}
        />
        ${" "}Grounded: answer from this text alone, or not at all
      </label>
      ${typed.grounded && html`<${GroundingModel} ...${model} />`}
    </div>
  `;
}

function GroundingModel({ name, download_mb, misses_absence }) {
  if (misses_absence) {
    const warning = `${name} is too small to tell what a text leaves out. local:xlarge does better.`;
    return html`<${Flag}>${warning}<//>`;
  }
  const size = download_mb ? ` Asking first downloads it: ${count(download_mb)} MB, once.` : "";
  return html`<p class="aside" role="status">Grounded replies come from ${name}.${size}</p>`;
}

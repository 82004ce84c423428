// The pick view: a text, the fields to find in it, and what settles a number or a date.

import { spendingLine } from "../format.js";
import { Examples, FileButton, Flag } from "../parts.js";
import { html, useState } from "../preact.js";
import { openSchema } from "../server.js";
import { AskingBar, useAsking, useRevealed } from "./asking.js";
import { readFields, TYPE_NAMES } from "./fields.js";
import { Picks } from "./picks.js";

const EXAMPLES = {
  "A booking": {
    text: "Book a flight from Lisbon to New York on 3 May.",
    typed: "origin, destination, date: date",
  },
  "An order": {
    text: "Please send a kettle, two mugs and a teapot by Friday. I paid $84.50 by card.",
    typed: "items: list\ntotal: number = the amount paid\npayment: cash | card",
  },
};
const OWN = "Back to your own";

export function Pick({ config }) {
  const asking = useAsking("pick", config);
  const [form, setForm] = useState(() => ({
    ...EXAMPLES["A booking"],
    upload: null, // a loaded schema, which takes the place of the typed fields
    locale: "",
    today: today(),
    share_spans: false,
  }));
  const [own, setOwn] = useState(null); // what the user had entered before choosing an example
  const change = (changes) => setForm((current) => ({ ...current, ...changes }));
  const bound = (name) => ({
    value: form[name],
    onInput: (event) => change({ [name]: event.target.value }),
  });
  const { typed, upload, ...rest } = form;
  const { fields, problem } = upload ?? readFields(typed);
  const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  const body = upload ? { ...rest, schema_file: upload.file } : { ...rest, fields: { properties } };
  const { answer } = asking;
  const outcome = useRevealed(answer);
  const outdated = asking.isOutdatedBy(body);
  const model = config.models.find(({ name }) => name === asking.model);

  function submit(event) {
    event.preventDefault();
    if (problem) asking.reset({ problem });
    else asking.ask(body);
  }

  function show(example) {
    const { text } = form;
    const source = Object.values(EXAMPLES).find((shown) => shown.text === text);
    const hasOwnFields = upload || typed !== source?.typed;
    // Fields that were tried on an example never displace a text of the user's own.
    if (!source || (hasOwnFields && !own)) setOwn({ text, typed, upload });
    else if (example === OWN) setOwn(null);
    change(example === OWN ? own : { ...EXAMPLES[example], upload: null });
    asking.reset();
  }

  function switchSchema(loaded) {
    change({ upload: loaded });
    asking.reset();
  }

  const load = (file) =>
    openSchema(file).then(switchSchema, (error) => asking.reset({ problem: error.message }));

  return html`
    <div class="scroller">
      <div class="sheet">
        <header>
          <h2>Name the fields. <em>The model points at them.</em></h2>
          <p>Each value is read from a span of your text, so nothing can be made up.</p>
        </header>
        <div class="picking">
          <div>
            <form class="askbox card" onSubmit=${submit}>
              <label>
                <span class="eyebrow">Text</span>
                <textarea data-refuge ...${bound("text")} />
              </label>
              ${
                upload
                  ? html`<${LoadedFields} ...${upload.file} onClose=${() => switchSchema(null)} />`
                  : html`<${TypedFields} ...${bound("typed")} />`
              }
              <${Reading} fields=${fields} problem=${problem !== asking.problem && problem} />
              <p class="aside" id="fields-help" hidden=${Boolean(upload)}>
                Write <code>name</code> or <code>name: type = description</code>, between commas
                or one to a line. A type is ${TYPE_NAMES}, <code>a | b</code>,${" "}
                <code>list</code> or <code>list of dates</code>.
              </p>
              <div class="toolbar conventions">
                <label>locale <input size="8" placeholder="e.g. en-GB" ...${bound("locale")} /></label>
                <label>today <input type="date" ...${bound("today")} /></label>
                <label>
                  <input
                    type="checkbox"
                    checked=${form.share_spans}
                    onChange=${(event) => change({ share_spans: event.target.checked })}
                  />
                  share spans
                </label>
              </div>
              <${AskingBar} config=${config} asking=${asking} verb="Pick">
                ${!asking.progress && html`<${FileButton} label="Load a schema" onFile=${load} />`}
              <//>
              ${
                model.misses_absence &&
                html`<${Flag}>
                  ${model.name} is too small to tell when a field is absent, so it may fill one in
                  wrongly, or miss one. local:xlarge does better.
                <//>`
              }
            </form>
            <${Examples} texts=${[...Object.keys(EXAMPLES), ...(own ? [OWN] : [])]} onPick=${show} />
          </div>
          <div class=${outdated && "outdated"} ref=${outcome}>
            ${outdated && html`<${Flag}>The form has changed since this answer. Pick again.<//>`}
            ${
              answer
                ? html`<${Picks} answer=${answer} />`
                : html`<p class="awaited aside">The values will be marked here, in your text.</p>`
            }
            <p class="aside" role="status">${answer && spendingLine(answer)}</p>
          </div>
        </div>
      </div>
    </div>
  `;
}

function TypedFields(input) {
  return html`
    <label>
      <span class="eyebrow">Fields</span>
      <textarea rows="1" aria-describedby="fields-help" ...${input} />
    </label>
  `;
}

function LoadedFields({ name, onClose }) {
  return html`
    <p class="aside">
      The fields are those of ${name}.${" "}
      <button type="button" onClick=${onClose}>Type them instead</button>
    </p>
  `;
}

/** The fields as they are understood, since a comma may end one or belong to its description. */
function Reading({ fields, problem }) {
  if (problem) return html`<p class="flag aside">${problem}</p>`;
  const row = ({ name, type, description }) =>
    html`<li><b>${name}</b>${type && `: ${type}`}${description && html` <i>${description}</i>`}</li>`;
  return html`<ol class="reading aside" aria-label="Read as">${fields.map(row)}</ol>`;
}

/** The day on this computer's clock, as YYYY-MM-DD. */
function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

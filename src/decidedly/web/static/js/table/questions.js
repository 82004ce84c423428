// The form for a table's questions, and for the columns that the model reads.

import { FileButton, Problem } from "../parts.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { Button } from "./controls.js";
import { loadQuestions, saveSettings } from "./requests.js";

const TYPES = {
  choice: {
    title: "Choice",
    asks: "Which team should read this?",
    options: "Options, one to a line",
    example: "billing = Charges and refunds\nsales\ntech",
  },
  noul: { title: "Yes or no", asks: "Does it need an answer today?" },
  score: {
    title: "Scale",
    asks: "How upset is the writer?",
    options: "Levels, one to a line, lowest first",
    example: "calm\ncross\nfurious",
  },
};

const blank = () => ({
  name: "",
  type: "choice",
  instructions: "",
  options: "",
  previous_name: null,
});
const formOf = ({ name, type, instructions, options, previous_name }) => ({
  name,
  type,
  instructions,
  options,
  previous_name,
});
const formsOf = ({ questions }) => (questions.length ? questions.map(formOf) : [blank()]);

export function QuestionsForm({ table, change, onClose }) {
  const [opened, setOpened] = useState(table);
  const [forms, setForms] = useState(() => formsOf(table));
  const [columns, setColumns] = useState(table.text_columns);
  const [problem, setProblem] = useState("");
  const dialog = useRef();
  const saving = useRef(false);
  useLayoutEffect(() => {
    const names = [...dialog.current.querySelectorAll(".name input")];
    const opening = !dialog.current.open;
    if (opening) dialog.current.showModal();
    names.at(opening ? 0 : -1).focus();
  }, [forms.length]);

  const close = (changed) => dialog.current.close(changed ? "changed" : "");

  async function attempt(...requests) {
    if (saving.current) return;
    saving.current = true;
    let refusal = "";
    for (const request of requests) refusal ||= await change(request);
    saving.current = false;
    if (refusal) setProblem(refusal);
    else close(true);
  }

  function save(event) {
    event.preventDefault();
    const filled = forms.filter(({ name, instructions, options }) => name + instructions + options);
    if (table.setup === opened.setup) {
      attempt((it) => saveSettings(it, { questions: filled, text_columns: columns }));
    } else {
      setOpened(table);
      setProblem("The questions or the model were changed elsewhere. Save again to keep these.");
    }
  }

  const load = (file) =>
    attempt(
      (it) => saveSettings(it, { text_columns: columns }),
      (it) => loadQuestions(it, file),
    );

  const toggle = (name) =>
    setColumns(table.columns.filter((each) => columns.includes(each) !== (each === name)));

  const row = (form, index) => html`<${Question}
    form=${form}
    number=${index + 1}
    onChange=${(part) => setForms(forms.with(index, { ...form, ...part }))}
    onRemove=${forms.length > 1 && (() => setForms(forms.toSpliced(index, 1)))}
  />`;

  return html`
    <dialog class="questions card" aria-label="Questions" ref=${dialog} onClose=${({ target }) => onClose(target.returnValue === "changed")}>
      <form onSubmit=${save}>
        <h2>What do you want to know of each row?</h2>
        <div class="questions-body">
          ${
            table.columns.length > 1 &&
            html`
              <fieldset class="columns">
                <legend class="eyebrow">The model reads</legend>
                ${table.columns.map(
                  (name) => html`
                    <label>
                      <input
                        type="checkbox"
                        checked=${columns.includes(name)}
                        onChange=${() => toggle(name)}
                      />
                      ${name.trim() || "(no name)"}
                    </label>
                  `,
                )}
              </fieldset>
            `
          }
          ${forms.map(row)}
          <p class="aside">
            A column with a question’s name is read as its labels. After a change the rows are
            answered and taught afresh; labels stay.
          </p>
        </div>
        <${Problem} text=${problem} />
        <div class="toolbar">
          <${Button} onClick=${() => setForms([...forms, blank()])}>Add a question<//>
          <${FileButton} label="Load a file" onFile=${load} />
          <div class="toolbar last">
            <${Button} class="quiet" onClick=${() => close(false)}>Cancel<//>
            <button type="submit" class="primary">Save</button>
          </div>
        </div>
      </form>
    </dialog>
  `;
}

function Question({ form, number, onChange, onRemove }) {
  const type = TYPES[form.type];
  const bound = (part) => ({
    value: form[part],
    onInput: (event) => onChange({ [part]: event.target.value }),
  });
  return html`
    <fieldset class="question-form" aria-label="Question ${number}">
      <label class="name">
        <span class="eyebrow">Name</span>
        <input placeholder="team" ...${bound("name")} />
      </label>
      <label>
        <span class="eyebrow">Kind</span>
        <select ...${bound("type")}>
          ${Object.entries(TYPES).map(([id, { title }]) => html`<option value=${id}>${title}</option>`)}
        </select>
      </label>
      <${Button} class="quiet" off=${!onRemove} onClick=${onRemove}>Remove<//>
      <label class="wide">
        <span class="eyebrow">Asks</span>
        <textarea rows="1" placeholder=${type.asks} ...${bound("instructions")} />
      </label>
      ${
        type.options &&
        html`
          <label class="wide">
            <span class="eyebrow">${type.options}</span>
            <textarea rows="3" placeholder=${type.example} ...${bound("options")} />
          </label>
        `
      }
    </fieldset>
  `;
}

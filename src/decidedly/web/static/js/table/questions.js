// The form for a table's questions, and for the columns that the model reads.

import { counted } from "../format.js";
import { FileButton, Problem } from "../parts.js";
import { html, useLayoutEffect, useRef, useState } from "../preact.js";
import { Button } from "./controls.js";
import { readingSummary } from "./reading.js";
import { formOf, readForms, saveSettings } from "./requests.js";

const TYPES = {
  choice: {
    title: "Choice",
    asks: "Which team should read this?",
    options: "Options, one to a line",
    example: "billing = Charges and refunds\nsales\ntech",
  },
  tags: {
    title: "Tags",
    asks: "What went wrong? Any number may apply.",
    options: "Tags, one to a line",
    example: "late = It came after the promised day\nbroken\nrude",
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
const isFilled = ({ name, instructions, options }) => Boolean(name + instructions + options);
const formsOf = ({ questions }) => (questions.length ? questions.map(formOf) : [blank()]);

/** Adds a file's questions to the forms. One takes the place of a question with its name. */
function withLoaded(forms, loaded) {
  const byName = new Map(loaded.map((form) => [form.name, formOf(form)]));
  const kept = forms.filter(isFilled).map((form) => {
    const replacement = byName.get(form.name);
    byName.delete(form.name);
    return replacement ? { ...replacement, previous_name: form.previous_name } : form;
  });
  return [...kept, ...byName.values()];
}

/** `loaded` has the forms of a file that was dropped on the table, if one was. */
export function QuestionsForm({ table, loaded, change, onReread, onClose }) {
  const [opened, setOpened] = useState(table);
  const [forms, setForms] = useState(() => formsOf(table));
  useLayoutEffect(() => {
    if (loaded) setForms((present) => withLoaded(present, loaded));
  }, [loaded]);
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

  async function save(event) {
    event.preventDefault();
    if (saving.current) return;
    if (table.setup !== opened.setup) {
      setOpened(table);
      setProblem("The questions or the model were changed elsewhere. Save again to keep these.");
      return;
    }
    saving.current = true;
    const settings = { questions: forms.filter(isFilled), text_columns: columns };
    const refusal = await change((current) => saveSettings(current, settings));
    saving.current = false;
    if (refusal) setProblem(refusal);
    else close(true);
  }

  async function load(file) {
    try {
      const fromFile = await readForms(file);
      setForms((present) => withLoaded(present, fromFile));
      setProblem("");
    } catch (error) {
      setProblem(error.message);
    }
  }

  function keepEditsFromEscape(event) {
    // A file chooser that is dismissed sends a `cancel` too.
    const isEscape = event.key === "Escape" || (event.type === "cancel" && event.target.open);
    const edits = JSON.stringify([forms, columns]);
    const isEdited = edits !== JSON.stringify([formsOf(opened), opened.text_columns]);
    if (!isEdited || !isEscape) return;
    event.preventDefault();
    setProblem("These changes are not saved. Press Save to keep them, or Cancel to drop them.");
  }

  const toggle = (name) =>
    setColumns(table.columns.filter((each) => columns.includes(each) !== (each === name)));

  const row = (form, index) => html`<${Question}
    form=${form}
    number=${index + 1}
    onChange=${(part) => setForms(forms.with(index, { ...form, ...part }))}
    onRemove=${forms.length > 1 && (() => setForms(forms.toSpliced(index, 1)))}
  />`;

  return html`
    <dialog
      class="questions card"
      aria-label="Questions"
      ref=${dialog}
      onKeyDown=${keepEditsFromEscape}
      onCancel=${keepEditsFromEscape}
      onClose=${({ target }) => onClose(target.returnValue === "changed")}
    >
      <form onSubmit=${save}>
        <h2>What do you want to know of each row?</h2>
        <div class="questions-body">
          ${
            onReread &&
            !table.questions.length &&
            html`<p class="aside read-as">
              Read as ${counted(table.rows.length, "row")}: ${readingSummary(table.reading)}.
              <${Button} onClick=${onReread}>Read it another way<//>
            </p>`
          }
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
            A column with a question’s name is read as its labels. Labels stay with their
            question. One whose wording or options change is answered and taught afresh.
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
      ${
        form.loaded &&
        html`<p class="wide aside flag">
          ${form.previous_name ? `From the file. It replaces ${form.previous_name}, whose labels it keeps.` : "From the file."}
        </p>`
      }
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

// Takes files of questions, of labels and of what was taught into the open table.

import { counted } from "../format.js";
import { formOf, loadLabels, loadTaught, readForms, saveSettings } from "./requests.js";

/**
 * Loads the files of an errand, each kind once those that it needs are in. Questions that would
 * join others go to `onForms` for the user to save. A file that is a table goes to `onOtherTable`.
 */
export async function loadFiles(errand, change, { onForms, onOtherTable }) {
  const { questions, taught, labels, tableOrLabels } = errand;
  const takeQuestions = async (table) => {
    const forms = await readForms(questions);
    if (!table.questions.length) return saveSettings(table, { questions: forms.map(formOf) });
    const isKnown = (form) =>
      table.questions.some(({ name, key }) => name === form.name && key === form.key);
    if (!forms.every(isKnown)) onForms(forms);
  };

  // Dropped with its questions, a table is taken to be a new one.
  if (tableOrLabels && questions) return onOtherTable(tableOrLabels, { questions, taught });
  let isOtherTable = false;
  const takeLabels = (file, certain) => async (table) => {
    const merged = await loadLabels(table, file, { certain });
    isOtherTable = merged === null;
    if (!merged?.differing) return merged;
    const differing = counted(merged.differing, "label");
    if (confirm(`${file.name} disagrees with ${differing} here. Take the file’s in their place?`)) {
      const replaced = await loadLabels(table, file, { certain: true, overwrite: true });
      return {
        notices: [...merged.notices, `Replaced ${differing}.`, ...replaced.notices.slice(1)],
      };
    }
    return { notices: [...merged.notices, `Kept ${differing} that it disagrees with.`] };
  };

  if (tableOrLabels) await change(takeLabels(tableOrLabels, false));
  if (isOtherTable) return onOtherTable(tableOrLabels, { taught });
  if (questions) await change(takeQuestions);
  if (labels && questions) await change(takeLabels(labels, true));
  if (taught) await change((table) => loadTaught(table, taught));
  // Without a file of questions, the taught file is what brings them.
  if (labels && !questions) await change(takeLabels(labels, true));
}

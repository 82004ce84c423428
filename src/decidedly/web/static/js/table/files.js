// Tells apart the files that can be dropped on the view.

const MOST_QUESTIONS_BYTES = 2 ** 21;
const SNIFFED_BYTES = 200;

/** Returns the files as `table`, `labels`, `questions` and `taught`, or null if two are alike. */
export async function sortFiles(files) {
  const kinds = await Promise.all(files.map(kindOf));
  if (kinds.filter((kind) => kind === "table").length === 2) {
    const named = files.findIndex(({ name }, at) => kinds[at] === "table" && /labels/i.test(name));
    if (named >= 0) kinds[named] = "labels";
  }
  if (new Set(kinds).size < files.length) return null;
  return Object.fromEntries(kinds.map((kind, at) => [kind, files[at]]));
}

/** In JSON a table is a list, or many lines, and questions are one object of objects. */
async function kindOf(file) {
  if (/\.ya?ml$/i.test(file.name)) return "questions";
  if (!/\.json$/i.test(file.name)) return "table";
  if ((await file.slice(0, SNIFFED_BYTES).text()).includes('"decidedly-taught"')) return "taught";
  if (file.size > MOST_QUESTIONS_BYTES) return "table";
  try {
    const content = JSON.parse(await file.text());
    const isObject = (value) => typeof value === "object" && !Array.isArray(value);
    return isObject(content) && Object.values(content).every(isObject) ? "questions" : "table";
  } catch {
    return "table";
  }
}

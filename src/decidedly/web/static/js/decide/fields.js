// Reads the fields that a user types, as `name`, `name: type` or `name: type = description`.

const TYPES = {
  text: { type: "string" },
  number: { type: "number" },
  integer: { type: "integer" },
  date: { type: "string", format: "date" },
  time: { type: "string", format: "time" },
  "yes/no": { type: "boolean" },
};
const SYNONYMS = new Map([
  ["string", "text"],
  ["boolean", "yes/no"],
]);

export const TYPE_NAMES = Object.keys(TYPES).join(", ");

/** `fields` are each {name, type, description, schema}. Or there is a `problem`. */
export function readFields(typed) {
  const fields = typed.split("\n").flatMap(entriesOf).map(fieldOf);
  const fault = fields.map((field, index) => faultOf(field, fields.slice(0, index))).find(Boolean);
  const problem = fields.length ? fault : "Name at least one field.";
  return { fields: problem ? [] : fields, problem };
}

/** A description may hold commas, so within one only `name=` or `name: type` starts a field. */
function entriesOf(line) {
  const entries = [];
  for (const piece of line.split(/(?=[,;])/)) {
    const entry = piece.replace(/^[,;]/, "");
    const { type, schema } = fieldOf(entry);
    const starts = entry.includes("=") || (type && schema);
    if (entries.at(-1)?.includes("=") && !starts) entries.push(entries.pop() + piece);
    else if (entry.trim()) entries.push(entry);
  }
  return entries;
}

function fieldOf(entry) {
  const [head, meaning] = cut(entry, "=");
  const [name, type] = cut(head, ":");
  const schema = schemaOf(type);
  const description = meaning.replace(/[\s,;]+$/, "");
  return { name, type, description, schema: schema && { ...schema, description } };
}

function cut(text, sign) {
  const [before, ...after] = text.split(sign);
  return [before.trim(), after.join(sign).trim()];
}

/** A type in the plural, such as `dates`, is a list of that type. */
function schemaOf(type) {
  const list = type.match(/^list(?:\s+of\s+(.+))?$/i);
  const isPlural = /s$/i.test(type) && !type.includes("|");
  if (!list && !isPlural) return scalarOf(type);
  const items = scalarOf(list ? (list[1] ?? "") : type);
  return items && { type: "array", items };
}

function scalarOf(type) {
  if (type.includes("|")) {
    const options = type.split("|").map((option) => option.trim());
    return options.every(Boolean) ? { enum: options } : null;
  }
  const word = type.toLowerCase().replace(/(?<=.)s$/, "") || "text";
  const name = SYNONYMS.get(word) ?? word;
  return Object.hasOwn(TYPES, name) ? TYPES[name] : null;
}

function faultOf({ name, type, schema }, earlier) {
  if (!name) return "A field has no name before its “:” or “=”.";
  if (earlier.some((field) => field.name === name)) return `The field “${name}” is given twice.`;
  if (schema) return null;
  return `“${type}” is not a type. Use ${TYPE_NAMES} or a | b, or put a description after “=”.`;
}

// The table view.

import { counted } from "../format.js";
import { FileButton, Problem } from "../parts.js";
import { html, useState } from "../preact.js";

export function Table() {
  const [table, setTable] = useState({});
  async function open(file) {
    const route = `api/tables?name=${encodeURIComponent(file.name)}`;
    setTable(await (await fetch(route, { method: "POST", body: file })).json());
  }
  return html`
    <div class="table-start">
      <${FileButton} label="Open a table" onFile=${open} />
      ${table.columns && html`<p>${counted(table.size, "row")}: ${table.columns.join(", ")}</p>`}
      <${Problem} text=${table.error} />
    </div>
  `;
}

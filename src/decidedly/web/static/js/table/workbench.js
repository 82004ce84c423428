// An open table: the bar that answers it, its rows, and the panel that teaches.

import { count, counted, dollars, duration } from "../format.js";
import { ModelSelect, Problem, Progress } from "../parts.js";
import { html, useEffect, useMemo, useRef, useState } from "../preact.js";
import { progressOf } from "./cells.js";
import { Button, JobButton } from "./controls.js";
import { useJob } from "./job.js";
import { QuestionsForm } from "./questions.js";
import { downloadFile, loadQuestions, saveSettings } from "./requests.js";
import { Review } from "./review.js";
import { useStored } from "./stored.js";
import { Teaching } from "./teaching.js";

export function Workbench({ id, onLeave, ...rest }) {
  const stored = useStored(id, onLeave);
  if (!stored.table) return html`<div class="opening"><${Progress} activity="Opening" /></div>`;
  return html`<${Opened} stored=${stored} onLeave=${onLeave} ...${rest} />`;
}

function Opened({ stored, config, errand, problem, onProblemSeen, onLeave }) {
  const { job, ended, live, run, stop } = useJob(stored);
  const table = useMemo(() => ({ ...stored.table, ...live }), [stored.table, live]);
  const [editing, setEditing] = useState(!table.questions.length && !errand?.questions);
  const stage = useRef();
  const busy = Boolean(job || table.job);
  const focusOn = (selector) => stage.current?.querySelector(selector)?.focus();

  function forgetProblems() {
    onProblemSeen();
    stored.setProblem("");
  }

  async function change(request) {
    forgetProblems();
    const refusal = await stored.change(request);
    if (refusal) stored.setProblem(refusal);
  }

  function start(kind) {
    forgetProblems();
    return run(kind);
  }

  async function teach() {
    // A hosted model charges for each row, so it is asked again only at the user's word.
    const now = (await start("teaching")) && (await stored.settled());
    if (now?.local && canAnswer(now)) run("answering");
  }

  useEffect(() => {
    if (errand?.questions) {
      setEditing(false);
      change((it) => loadQuestions(it, errand.questions));
    }
    if (errand?.answer && table.model === "embed" && canAnswer(table) && !busy) run("answering");
    if (errand && !editing) focusOn("[role=grid]");
  }, [errand]);

  async function closeForm(changed) {
    setEditing(false);
    if (changed) forgetProblems();
    focusOn(changed && canAnswer(await stored.settled()) ? ".job" : ".edit");
  }

  const settle = (settings) => change((it) => saveSettings(it, settings));
  const failure = ended?.kind === "answering" && ended.error;
  const models = [{ name: "embed" }, ...config.models];
  return html`
    <div class="workbench">
      <div class="stage" ref=${stage}>
        <div class="toolbar table-bar">
          <${Button} class="quiet" onClick=${() => onLeave()}>‹ Tables<//>
          <h2>${table.name}</h2>
          <div class="toolbar last">
            <${Button} class="edit" off=${busy} onClick=${() => setEditing(true)}>Questions<//>
            <fieldset disabled=${busy}>
              <${ModelSelect}
                models=${models}
                value=${table.model}
                onChange=${(model) => settle({ model })}
              />
            </fieldset>
            <${JobButton}
              running=${job?.kind === "answering"}
              off=${busy || !canAnswer(table)}
              primary=${canAnswer(table)}
              onStart=${() => start("answering")}
              onStop=${stop}
            >
              Answer
            <//>
          </div>
        </div>
        <${Review} table=${table} ended=${ended} onLabel=${stored.label}>
          <${Status} table=${table} job=${job} ended=${ended} />
          ${[...table.notices, ...unanswerable(table), ...toFetch(table, config)].map(
            (notice) => html`<p class="flag aside">${notice}</p>`,
          )}
          <${Problem} text=${problem || stored.problem || failure} />
        <//>
      </div>
      <${Teaching}
        table=${table}
        job=${job?.kind === "teaching" && job}
        cutShort=${ended?.kind === "teaching" && !ended.spent && ended}
        busy=${busy}
        onTeach=${teach}
        onStop=${stop}
        onAccuracy=${(accuracy) => settle({ accuracy })}
        onDownload=${(kind) => stored.change((it) => downloadFile(it, kind))}
      />
      ${
        editing &&
        html`<${QuestionsForm}
          table=${table}
          change=${stored.change}
          onClose=${closeForm}
        />`
      }
    </div>
  `;
}

function canAnswer(table) {
  const { askable, answered } = progressOf(table);
  return answered < askable && table.questions.some(({ answerable }) => answerable);
}

function unanswerable({ questions, model }) {
  const names = questions.filter(({ answerable }) => !answerable).map(({ name }) => name);
  const advice = "Label some rows and press Teach, or choose another model.";
  if (!names.length) return [];
  return [`Untaught, ${model} answers only choices, so not ${names.join(" or ")}. ${advice}`];
}

function toFetch({ model, answers }, config) {
  const megabytes = config.models.find(({ name }) => name === model)?.download_mb;
  if (!megabytes || answers.some(Boolean)) return [];
  return [`Answer or Teach will first download ${model}, which is ${count(megabytes)} MB.`];
}

function Status({ table, job, ended }) {
  const { askable, answered } = progressOf(table);
  const tally = `${count(answered)} of ${counted(askable, "row")}`;
  if (job?.kind === "answering") {
    const rows = { activity: `Answered ${tally}`, share: answered / askable };
    return html`<${Progress} ...${job.loaded ? rows : job} />`;
  }
  const spent = ended?.kind === "answering" && ended.spent;
  const failed = table.rows.filter(([, , fault], row) => fault || table.failureAt(row)).length;
  const facts = [
    !job && table.job && `Another tab is ${table.job} this table`,
    ended?.kind === "answering" && !spent && answered < askable && "Stopped",
    `${tally} answered by ${table.model}${table.taught ? ", as taught" : ""}`,
    failed > 0 && `${counted(failed, "row")} could not be asked`,
    spent && duration(spent.seconds),
    spent && spent.cost_usd !== null && !table.local && `${dollars(spent.cost_usd)} modelled`,
  ];
  const line = table.questions.length
    ? facts.filter(Boolean).join(" · ")
    : `${counted(table.rows.length, "row")}. Press Questions to say what to ask of each.`;
  return html`<p class="aside tally" role="status">${line}</p>`;
}

// A step's form, and the progress of what it starts.
"use strict";

const form = one("#step"), progress = one("#progress");
const listed = (text) => text.split(",").map((item) => item.trim()).filter(Boolean);

/** The step's options. Null removes one. */
function options() {
  const found = {};
  for (const field of all("[data-option]", form)) {
    const { option, as, name, words } = field.dataset;
    const text = field.closest("[hidden]") || !field.value.trim() ? "" : field.value;
    found[option] ??= null;
    if (!text || (as === "member" && !field.checked)) continue;
    if (as === "member") (found[option] ??= []).push(text);
    else if (as === "bound") (found[option] ??= {})[name] = text;
    else if (as === "number-or-list" && /^\d+$/.test(text.trim())) found[option] = Number(text);
    else if (as === "word-or-list" && words.split(" ").includes(text.trim())) found[option] = text.trim();
    else found[option] = as ? listed(text) : text;
  }
  if (one("#amount")) {
    Object.assign(found, { rows: null, total: null, per_case: null, [one("#amount").value]: one("#how-many").valueAsNumber });
  }
  if (one("#scale")) {
    const levels = one("#levels").value.split("\n").filter((line) => line.trim()).map((line) => {
      const [label, ...meaning] = line.split(":");
      return [label.trim(), meaning.join(":").trim()];
    });
    found.scale = one("#scale").value === "own" ? Object.fromEntries(levels) : one("#scale").value || null;
  }
  return found;
}

function draw() {
  if (one("#whole")) one("#whole-prompt").hidden = !(one("#guided").hidden = one("#whole").checked);
  if (one("#scale")) one("#levels").parentElement.hidden = one("#scale").value !== "own";
}

async function watch() {
  const response = await fetch(address(progress.dataset.from)).catch(() => null);
  if (response?.headers.get("Content-Type")?.includes("html") && response.ok) progress.innerHTML = await response.text();
  else progress.textContent = "The flow run cannot be reached. Trying again…";
  const state = one("[data-state]", progress)?.dataset.state ?? "going";
  if (state === "going") return setTimeout(watch, 500);
  // What is being typed for the next draft outlasts the reload.
  if (typed.size) sessionStorage.setItem(location.pathname, JSON.stringify([...typed]));
  sessionStorage.setItem("ended", progress.innerHTML);
  location.replace(progress.dataset.then);
}

draw();
const written = JSON.stringify(options());
const fields = all("input, select, textarea", form);
const typed = new Map(JSON.parse(sessionStorage.getItem(location.pathname)));
for (const [at, state] of typed) Object.assign(fields[at] ?? {}, state);
if (sessionStorage.getItem("ended")) one("#state")?.insertAdjacentHTML("beforebegin", sessionStorage.getItem("ended"));
sessionStorage.removeItem(location.pathname);
sessionStorage.removeItem("ended");

form.addEventListener("input", ({ target }) => {
  typed.set(fields.indexOf(target), { value: target.value, checked: target.checked });
  draw();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { value: action, dataset } = event.submitter, question = one(`#confirm-${action}`);
  if (action === "build" && JSON.stringify(options()) !== written) {
    return complain("The form has changed since its sample. Sample it first.");
  }
  if (!(await named()) || (question && !(await confirmed(question)))) return;
  const change = { action, tool: form.dataset.tool, options: options(), seen: form.dataset.seen || null, draft: dataset.draft };
  follow(await post(form.dataset.action, change));
});

draw();
if (progress) watch();

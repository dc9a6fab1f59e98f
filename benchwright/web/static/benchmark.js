// Editing the benchmark's table. Unsaved changes are kept in the tab, so they outlast paging, searching and reloading.
"use strict";

const sheet = one(".sheet"), shown = one("#shown");
const query = new URLSearchParams({ config: sheet.dataset.config });
const storage = `unsaved ${sheet.dataset.config}`;
const originals = new Map(all("td[data-column]", sheet).map((cell) => [cell, one(".value", cell).textContent]));
let unsaved = JSON.parse(sessionStorage.getItem(storage));

const rowOf = (element) => element.closest("tr");
const newCase = (row) => unsaved.added[row.sectionRowIndex];
const isAt = (caseId, key) => (edit) => edit.case === caseId && edit.key === key;
const size = () => (unsaved ? Object.values(unsaved).flat().length : 0);

function keep() {
  if (unsaved) sessionStorage.setItem(storage, JSON.stringify(unsaved));
  else sessionStorage.removeItem(storage);
  one("#unsaved").textContent = size() ? `${size()} not saved` : "";
  one("#save").disabled = !size();
}

function draw() {
  keep();
  sheet.classList.toggle("edited", Boolean(unsaved));
  for (const [cell, original] of originals) {
    const edit = unsaved?.cells.find(isAt(rowOf(cell).dataset.case, cell.dataset.column));
    one(".value", cell).textContent = edit?.text ?? original;
    cell.classList.toggle("changed", Boolean(edit));
  }
  for (const button of all("[data-toggle]")) {
    const row = rowOf(button), list = button.dataset.toggle;
    const chosen = Boolean(unsaved?.[list].some((entry) => (entry.case ?? entry) === row.dataset.case));
    button.ariaPressed = String(row.classList.toggle(list, chosen));
  }
  one("#added").replaceChildren(...(unsaved?.added ?? []).map((cells) => {
    const row = one("#new-row").content.firstElementChild.cloneNode(true);
    one("input", row).value = cells.case_id ?? "";
    for (const cell of all("td", row)) one(".value", cell).textContent = cells[cell.dataset.column] ?? "";
    return row;
  }));
}

function record(cell, text) {
  const row = rowOf(cell), key = cell.dataset.column;
  one(".value", cell).textContent = text;
  if (row.dataset.case === undefined) {
    newCase(row)[key] = text;
  } else {
    const at = isAt(row.dataset.case, key), seen = unsaved.cells.find(at)?.seen ?? cell.dataset.seen;
    unsaved.cells = unsaved.cells.filter((edit) => !at(edit));
    if (cell.classList.toggle("changed", text !== originals.get(cell))) {
      unsaved.cells.push({ case: row.dataset.case, key, text, seen });
    }
  }
  keep();
}

function openCell(cell) {
  if (!unsaved || "fixed" in cell.dataset || one("textarea", cell)) return;
  const value = one(".value", cell), box = document.createElement("textarea");
  box.value = value.textContent;
  box.ariaLabel = `${cell.dataset.column} of ${rowOf(cell).dataset.case ?? "the new case"}`;
  box.classList.toggle("mono", value.classList.contains("mono"));
  box.addEventListener("input", () => record(cell, box.value));
  box.addEventListener("blur", () => {
    // The row keeps its height, or the click that ends the edit would land elsewhere.
    cell.style.height = `${cell.offsetHeight - 1}px`;
    value.hidden = false;
    setTimeout(() => box.remove());
    box.hidden = true;
  });
  value.hidden = true;
  value.after(box);
  box.focus();
}

function toggle(button) {
  const list = button.dataset.toggle, { case: caseId, seen } = rowOf(button).dataset;
  const others = unsaved[list].filter((entry) => (entry.case ?? entry) !== caseId);
  if (others.length === unsaved[list].length) others.push(list === "deleted" ? { case: caseId, seen } : caseId);
  unsaved[list] = others;
  draw();
}

async function runSql(cell) {
  const row = rowOf(cell);
  const typed = all(row.matches(".added") ? "td" : "td.changed", row)
    .map((other) => [other.dataset.column, one(".value", other).textContent])
    .filter(([key, text]) => text || key === cell.dataset.column);
  const asked = { case: row.dataset.case, key: cell.dataset.column, unsaved: Object.fromEntries(typed) };
  const reply = await post(`/benchmark/sql?${query}`, asked);
  if (reply) await show(reply);
}

function show(reply) {
  shown.innerHTML = reply.html;
  return confirmed(shown);
}

function settleConflicts() {
  for (const row of all("tr[data-case]", shown)) {
    const { case: caseId, column, seen } = row.dataset, list = column ? unsaved.cells : unsaved.deleted;
    const at = list.findIndex(isAt(caseId, column || undefined));
    if (one("input:checked", row).value === "mine") list[at].seen = seen;
    else list.splice(at, 1);
  }
  draw();
}

async function save() {
  if (!(await named())) return;
  const added = unsaved.added.filter((cells) => Object.values(cells).some((text) => text.trim()));
  let reply = await post(`/benchmark/save?${query}&trial=true`, { ...unsaved, added });
  if (reply?.status === 200) {
    if (!(await show(reply))) return;
    reply = await post(`/benchmark/save?${query}`, { ...unsaved, added });
    if (reply?.status === 200) {
      sessionStorage.removeItem(storage);
      return follow({ said: "Saved. Commit the edits file beside the config." });
    }
  }
  if (reply && (await show(reply))) {
    settleConflicts();
    await save();
  }
}

sheet.addEventListener("click", (event) => {
  const cell = event.target.closest("td[data-column]"), button = event.target.closest("tr button");
  if (!button) return cell && openCell(cell);
  if ("sql" in button.dataset) return runSql(cell);
  if ("toggle" in button.dataset) return toggle(button);
  unsaved.added.splice(rowOf(button).sectionRowIndex, 1);
  draw();
});

// Ending the edit would move the button from under the pointer.
sheet.addEventListener("mousedown", (event) => event.target.matches("[data-sql]") && event.preventDefault());

one("#added").addEventListener("input", ({ target }) => {
  if (!target.matches("input")) return;
  newCase(rowOf(target)).case_id = target.value;
  keep();
});

sheet.addEventListener("focusin", ({ target }) => {
  const cell = target.closest("td[data-column]");
  if (!cell) return;
  for (const other of all("td[tabindex='0']", sheet)) other.tabIndex = -1;
  cell.tabIndex = 0;
  one("#origin").textContent = cell.dataset.origin && `${cell.dataset.column}: ${cell.dataset.origin}`;
});

sheet.addEventListener("keydown", (event) => {
  const cell = event.target.closest("td[data-column]");
  if (!cell || event.isComposing || event.target.matches("button")) return;
  const rows = all("tr:has(td[data-column])", sheet), at = rows.indexOf(rowOf(cell));
  const moves = event.target !== cell ? { Escape: cell } : {
    ArrowLeft: cell.previousElementSibling,
    ArrowRight: cell.nextElementSibling,
    ArrowUp: rows[at - 1]?.cells[cell.cellIndex],
    ArrowDown: rows[at + 1]?.cells[cell.cellIndex],
  };
  if (event.key in moves) moves[event.key]?.focus();
  else if (event.key === "Enter" && event.target === cell) openCell(cell);
  else return;
  event.preventDefault();
});

one("#edit").addEventListener("click", () => {
  unsaved = { cells: [], added: [], deleted: [], restored: [] };
  draw();
  one("td[tabindex='0']", sheet)?.focus({ preventScroll: true });
});
one("#add")?.addEventListener("click", () => {
  unsaved.added.push({});
  draw();
  openCell(one("#added tr:last-child td"));
});
one("#cancel").addEventListener("click", async () => {
  if (size() && !(await confirmed(one("#discarding")))) return;
  unsaved = null;
  draw();
});
one("#save").addEventListener("click", save);

// Closing the tab is the one way to lose them.
let staying = false;
for (const type of ["click", "submit"]) {
  document.addEventListener(type, ({ target }) => (staying = type === "submit" ? target.method !== "dialog" : target.closest("a")?.origin === location.origin));
}
addEventListener("beforeunload", (event) => size() && sessionStorage.getItem(storage) && !staying && event.preventDefault());

one("td[data-column]", sheet)?.setAttribute("tabindex", "0");
draw();

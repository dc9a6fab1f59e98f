// Sending a file, and the step that maps its columns.
"use strict";

const drop = one("#drop"), mapping = one("#mapping");

async function upload(file) {
  if (file) follow(await post(`${one("input", drop).dataset.action}&${new URLSearchParams({ name: file.name })}`, file));
}

function chosen() {
  const columns = [], constants = [];
  for (const row of all("tr[data-target]")) {
    const option = one("select", row).selectedOptions[0];
    if (option.value === "column") columns.push([row.dataset.target, option.dataset.column]);
    if (option.value === "constant") constants.push([row.dataset.target, one("input", row).value]);
  }
  return { columns, constants };
}

function draw() {
  const rows = all("tr[data-target]"), others = [];
  for (const row of rows) {
    const kind = one("select", row).value, constant = one("input", row);
    constant.hidden = kind !== "constant";
    row.classList.toggle("set", kind === "column" || (kind === "constant" && constant.value.trim() !== ""));
  }
  for (const header of all(".preview th")) {
    const takers = rows.filter((row) => one("select", row).selectedOptions[0].dataset.column === header.dataset.column);
    const rest = one("#others").checked ? "as metadata" : "left out";
    header.className = takers.length ? `taken ${takers[0].dataset.role}` : "";
    one("small", header).textContent = takers.length ? `→ ${takers.map((row) => row.dataset.target).join(", ")}` : rest;
    if (!takers.length) others.push(header.dataset.column);
  }
  one("#other-columns").textContent = others.join(", ") || "there are none";
}

if (drop) {
  drop.addEventListener("change", async ({ target }) => {
    await upload(target.files[0]);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    drop.addEventListener(type, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type === "drop") upload(event.dataTransfer.files[0]);
    });
  }
} else {
  mapping.addEventListener("input", draw);
  mapping.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { columns, constants } = chosen();
    follow(await post(mapping.dataset.action, {
      ...JSON.parse(mapping.dataset.place),
      columns: Object.fromEntries(columns),
      constants: Object.fromEntries(constants),
      others_as_metadata: one("#others").checked,
    }));
  });
  draw();
}

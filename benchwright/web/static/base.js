// What every page does: names, requests, dialogs and keys. Only HTML that the server has escaped is ever parsed.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function complain(message) {
  one("#fault p").textContent = message;
  one("#fault").hidden = !message;
}

/** Resolves to whether the dialog was closed with its button whose value is "ok". */
function confirmed(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "ok"), { once: true });
  });
}

async function askName() {
  const button = one("#name"), input = one("#naming input");
  input.value = button.dataset.name;
  if (!(await confirmed(one("#naming")))) return false;
  button.textContent = button.dataset.name = input.value.trim();
  document.cookie = `benchwright-name=${encodeURIComponent(button.dataset.name)}; path=/; max-age=31536000; samesite=lax`;
  return true;
}

const named = async () => Boolean(one("#name").dataset.name) || askName();

/** An address may hold a login, which fetch refuses. */
const address = (path) => new URL(path, location.origin);

/** Resolves to the reply, or to nothing after showing what went wrong. One request is under way at a time. */
async function post(path, body) {
  if (document.body.ariaBusy) return null;
  document.body.ariaBusy = "true";
  complain("");
  try {
    const isFile = body instanceof Blob;
    const response = await fetch(address(path), {
      method: "POST",
      headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
      body: isFile ? body : JSON.stringify(body),
    });
    const type = response.headers.get("Content-Type") ?? "";
    if (type.includes("html")) return { status: response.status, html: await response.text() };
    const reply = type.includes("json") ? await response.json() : { error: await response.text() };
    if (response.ok) return reply;
    complain(reply.error ?? `The server answered ${response.status}.`);
  } catch {
    complain("The server does not answer. What you entered is still on this page.");
  } finally {
    document.body.ariaBusy = null;
  }
  return null;
}

/** Follows a reply's `go`, and shows its `said` there. */
function follow(reply) {
  if (!reply) return;
  document.body.ariaBusy = "true";
  if (reply.said) sessionStorage.setItem("said", reply.said);
  if (reply.go) location.assign(reply.go);
  else location.reload();
}

function moveAmongRows(by) {
  const links = all(".row-link"), at = links.indexOf(document.activeElement);
  links[at < 0 ? 0 : at + by]?.focus();
}

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  event.target.closest("[data-close]")?.closest("dialog").close();
  if (!event.target.closest("a, button, input, label") && !String(getSelection())) {
    event.target.closest("tr")?.querySelector(".row-link")?.click();
  }
});

document.addEventListener("change", (event) => event.target.closest("form[data-filters]")?.requestSubmit());

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape" && !event.defaultPrevented && !one("dialog[open]")) typing.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || one("dialog[open]")) return;
  // A Korean keyboard gives ㅎ for the key that is marked G.
  const key = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() : event.code.replace(/^Key/, "").toLowerCase();
  if (key === "j" || key === "k") return moveAmongRows(key === "j" ? 1 : -1);
  const target = key && all("[data-key]").find((element) => element.dataset.key === key && element.offsetParent);
  if (!target || event.repeat) return;
  event.preventDefault();
  if (target.matches("input:not([type=checkbox]), textarea")) target.focus();
  else target.click();
});

addEventListener("pageshow", () => (document.body.ariaBusy = null));
one("#name").addEventListener("click", askName);
one("#fault button").addEventListener("click", () => complain(""));
one("#said").textContent = sessionStorage.getItem("said");
one("#said").hidden = !one("#said").textContent;
sessionStorage.removeItem("said");

// Giving a label. Each is stored at once, and the server says which result comes next.
"use strict";

const answer = one("#answer");

async function give(label, seen = answer.dataset.seen) {
  if (!(await named())) return;
  const { action, ...place } = answer.dataset, fields = answer.elements;
  const as_reference = label === "good" && fields.reference.checked;
  const reply = await post(action, { ...place, seen, label, note: fields.note.value, as_reference });
  if (!reply?.html) return follow(reply);
  const dialog = one("#labelled");
  dialog.innerHTML = reply.html;
  if (await confirmed(dialog)) await give(label, one("form", dialog).dataset.seen);
  else if (dialog.returnValue === "theirs") follow({ go: action });
}

if (answer) {
  for (const button of all("button[value]", answer)) button.addEventListener("click", () => give(button.value));
  answer.addEventListener("submit", (event) => {
    event.preventDefault();
    give(answer.elements.score.value);
  });
  // Enter ends the note, so that G or B can follow.
  answer.elements.note.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.target.blur();
  });
}

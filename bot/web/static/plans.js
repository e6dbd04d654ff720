// Gathers a tutor's edits and sends the decision. A refusal leaves the page, and so the edits, alone.
const bar = document.querySelector("#decision");
const problem = document.querySelector("#problem");
const weeks = document.querySelector("#weeks");
const feedback = document.querySelector("#feedback");
const field = (task, name) => task.querySelector(`[name=${name}]`);
const changed = (input) =>
  input.type === "checkbox" ? input.checked : input.value !== input.defaultValue;
let leaving = false;

function edited() {
  return [...weeks.querySelectorAll(".task:has(input)")].filter((task) =>
    task.dataset.index ? [...task.querySelectorAll("input, textarea")].some(changed) : !field(task, "remove").checked,
  );
}

function editOf(task) {
  const edit = { day: task.closest(".day").dataset.day };
  if (task.dataset.index) Object.assign(edit, { index: Number(task.dataset.index), was: task.dataset.was });
  if (field(task, "remove").checked) return { ...edit, remove: true };
  if (changed(field(task, "title"))) edit.title = field(task, "title").value;
  if (changed(field(task, "detail"))) edit.detail = field(task, "detail").value;
  return { ...edit, minutes: Number(field(task, "minutes").value), move_to: field(task, "move_to").value };
}

function refresh() {
  const tasks = new Set(edited());
  for (const task of weeks.querySelectorAll(".task")) task.classList.toggle("edited", tasks.has(task));
  for (const part of bar.querySelectorAll("[data-with-edits]")) part.hidden = !tasks.size;
  bar.querySelector("[data-without-edits]").hidden = tasks.size > 0;
}

function reveal(element) {
  for (let at = element; at; at = at.parentElement) if (at.matches("details")) at.open = true;
}

function valid(inputs) {
  for (const input of inputs) if (input.name === "title" && !input.value.trim()) input.value = "";
  const wrong = inputs.find((input) => !input.checkValidity());
  reveal(wrong);
  return wrong?.reportValidity() ?? true;
}

function refuse(message) {
  problem.textContent = message;
  problem.hidden = false;
  const day = document.getElementById(`day-${message.slice(0, 10)}`);
  reveal(day);
  day?.querySelector("summary")?.focus({ preventScroll: true });
  day?.scrollIntoView();
}

async function decide(button) {
  const { action, ask } = button.dataset;
  const decision = { action, version: Number(bar.dataset.version) };
  const tasks = edited();
  const unsent = feedback.value.trim() && bar.dataset.unsent;
  if (action === "feedback") {
    if (!valid([feedback]) || (tasks.length && !confirm(bar.dataset.unsaved))) return;
    decision.feedback = feedback.value;
  } else if (action !== "reject") {
    const kept = tasks.filter((task) => !field(task, "remove").checked);
    if (!valid(kept.flatMap((task) => [...task.querySelectorAll("input")]))) return;
    if (unsent && !confirm(unsent)) return;
    decision.edits = tasks.map(editOf);
  } else if (!confirm([ask, unsent].join("\n").trim())) return;
  button.disabled = true;
  try {
    const response = await fetch(`${bar.dataset.url}/decision`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRF-Token": document.querySelector("meta[name=csrf]").content },
      body: JSON.stringify(decision),
    });
    const { outcome, detail } = await response.json();
    leaving = response.ok;
    if (leaving) location.assign(`${bar.dataset.url}?done=${outcome === "done" ? action : outcome}`);
    else refuse(typeof detail === "string" ? detail : detail.map((each) => each.msg).join("\n"));
  } catch {
    refuse(bar.dataset.offline);
  }
  button.disabled = leaving;
}

weeks.addEventListener("input", refresh);
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) decide(button);
  if (target.matches(".months a")) reveal(document.querySelector(target.hash));
  if (target.matches("[data-add]")) {
    const task = document.querySelector("#new-task").content.firstElementChild.cloneNode(true);
    field(task, "move_to").defaultValue = target.closest(".day").dataset.day;
    target.before(task);
    field(task, "title").focus();
    refresh();
  }
});
addEventListener("beforeunload", (event) => {
  if (!leaving && (edited().length || feedback.value.trim())) event.preventDefault();
});
refresh();

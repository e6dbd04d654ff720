// Reloading the page that shows a new token must not make another.
history.replaceState(null, "", "/account");

document.querySelector("#copy")?.addEventListener("click", async ({ currentTarget: button }) => {
  const field = document.querySelector("#secret");
  getSelection().selectAllChildren(field);
  // There is no clipboard API on plain HTTP.
  if (navigator.clipboard) await navigator.clipboard.writeText(field.textContent);
  else if (!document.execCommand("copy")) return;
  button.textContent = button.dataset.done;
});

document.querySelector("#copy")?.addEventListener("click", async ({ currentTarget: button }) => {
  const letter = document.querySelector("#letter");
  letter.select();
  // There is no clipboard API on plain HTTP.
  if (navigator.clipboard) await navigator.clipboard.writeText(letter.value);
  else if (!document.execCommand("copy")) return;
  button.textContent = button.dataset.done;
});

// Small comforts for the pages of assignments, all of which work without them.
const all = (selector) => [...document.querySelectorAll(selector)];

// Photos are often taken sideways.
for (const button of all("[data-turn]")) {
  const picture = button.parentElement.querySelector("img");
  let turns = 0;
  button.hidden = false;
  button.addEventListener("click", () => {
    const ratio = ++turns % 2 ? picture.naturalWidth / picture.naturalHeight : 0;
    picture.parentElement.style.aspectRatio = ratio ? 1 / ratio : "";
    Object.assign(picture.style, { rotate: `${turns * 90}deg`, scale: ratio || "" });
  });
}

const scores = all("[name^='score/']");
for (const box of scores) {
  box.addEventListener("focus", () => box.select());
  box.addEventListener("input", () => {
    const sum = scores.reduce((total, each) => total + parseFloat(each.value.normalize("NFKC")), 0);
    for (const total of all("[data-total]")) total.textContent = Number.isNaN(sum) ? "–" : +sum.toFixed(2);
  });
}

// A form that was refused holds the scores that were typed.
if (document.querySelector(".bad[role=alert]")) scores[0]?.dispatchEvent(new Event("input"));

for (const button of all("#all-classes")) {
  button.hidden = false;
  button.addEventListener("click", () => all("[name=class_id]").forEach((box) => (box.checked = true)));
}

for (const box of all("#narrow")) {
  box.hidden = false;
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    for (const label of all(".choosing label")) {
      label.hidden = !`${label.textContent} ${label.dataset.number}`.toLowerCase().includes(wanted);
    }
  });
}

// In these boxes, Enter does not move on to the preview.
for (const box of all("#narrow, [name=q]")) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (box.name === "q") document.querySelector("[value=search]").click();
  });
}

for (const link of all("a.stat[href^='#'], a.badge")) {
  link.addEventListener("click", () => document.querySelector(`${link.hash} details`)?.setAttribute("open", ""));
}

// The second tap of a double tap must not return the next student's work unseen.
if (new URLSearchParams(location.search).has("last")) {
  for (const button of all("#paper .bar button:enabled")) {
    button.disabled = true;
    setTimeout(() => (button.disabled = false), 500);
  }
}

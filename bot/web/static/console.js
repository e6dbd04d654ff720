// What every page does: language, theme, sending a form once, and keeping what was typed.
const root = document.documentElement;

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

document.querySelector("[data-language]").addEventListener("click", (event) => {
  remember("language", event.currentTarget.dataset.language);
  location.reload();
});

document.querySelector("[data-theme-switch]").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  remember("theme", root.dataset.theme);
});

for (const tab of document.querySelectorAll(".sections [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
}

// The block keeps these names apart from those of a page's own script.
{
  // A browser does not say that sending was stopped, so a form is usable again after this long.
  const PATIENCE_MS = 20_000;
  const { unsent, boxless } = document.querySelector("main").dataset;
  const session = document.querySelector("meta[name=csrf]").content;
  const sending = () => document.querySelectorAll("form[aria-busy]");
  const note = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });

  // On the window, so that a page's own script has had its say.
  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches("[method=post]")) return;
    const question = event.submitter?.dataset.confirm;
    if (form.hasAttribute("aria-busy") || (question && !confirm(question))) return event.preventDefault();
    form.setAttribute("aria-busy", "true");
    setTimeout(() => form.removeAttribute("aria-busy"), PATIENCE_MS);
  });

  // A box is known by its name, its form's address, and the hidden fields that say what the form is about.
  function boxes() {
    const typed = "textarea, input:is(:not([type]), [type=text], [type=number])";
    return [...document.querySelectorAll("form[method=post]")].flatMap((form) => {
      const about = [...form.querySelectorAll("[type=hidden]:not([name=csrf], [name=once])")].map((field) => field.value);
      return [...form.querySelectorAll(typed)].map((box) => [JSON.stringify([form.getAttribute("action"), about, box.name]), box]);
    });
  }

  function changeDrafts(change) {
    const drafts = JSON.parse(sessionStorage.getItem("drafts"))?.[session] ?? {};
    change(drafts);
    sessionStorage.setItem("drafts", JSON.stringify({ [session]: drafts }));
  }

  addEventListener("pagehide", () =>
    changeDrafts((drafts) => {
      const sentFrom = sending().length ? location.pathname : "";
      for (const [key, box] of boxes()) {
        const typed = box.value !== box.defaultValue || "unsent" in box.dataset;
        if (typed && box.value.trim() && !box.form.hasAttribute("aria-busy")) drafts[key] = { text: box.value, sentFrom };
      }
    }),
  );

  addEventListener("pageshow", () => {
    for (const form of sending()) form.removeAttribute("aria-busy");
    changeDrafts((drafts) => {
      for (const [key, box] of boxes()) {
        if (drafts[key] && box.value !== drafts[key].text) {
          box.value = drafts[key].text;
          box.dispatchEvent(new Event("input"));
          box.after(note("unsent", unsent));
          box.closest("details")?.setAttribute("open", "");
        }
        delete drafts[key];
      }
      for (const [key, { text, sentFrom }] of Object.entries(drafts)) {
        if (sentFrom !== location.pathname) continue;
        document.querySelector("main").prepend(note("notice warn verbatim", `${boxless}\n${text}`));
        delete drafts[key];
      }
    });
  });
}

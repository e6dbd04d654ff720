// The Classroom. Messages arrive as data and become elements here; none is parsed as HTML.
(() => {
  const $ = (id) => document.getElementById(id);
  const room = document.querySelector(".room");
  const words = room.dataset;
  // Fills the {blanks} that the page left in a sentence. Braces in a value stay as they are.
  const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, blank) => values[blank]);
  const chosen = (name) => room.querySelector(`[name=${name}]:checked`).value;
  const seat = () => new URLSearchParams({ class: words.class, as: chosen("as"), private: chosen("private") });
  const clock = new Intl.DateTimeFormat(document.documentElement.lang, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone: words.zone });
  const shown = new Map();
  let source, retry, toastTimer, files = [], answers = "", key = "", pinned = true;

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  function button(label, action) {
    return Object.assign(make("button", "", label), { type: "button", onclick: action });
  }

  function build(node) {
    if (typeof node === "string") return node;
    const [tag, attributes, children] = node;
    const element = tag.startsWith("m") ? document.createElementNS("http://www.w3.org/1998/Math/MathML", tag) : make(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.map(build));
    return tag === "math" ? breakableFormula(element) : element;
  }

  function toast(text) {
    $("toast").textContent = text;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => ($("toast").textContent = ""), 6000);
  }

  async function post(path, fields) {
    const body = new FormData();
    for (const [name, value] of fields) body.append(name, value);
    const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf]").content };
    try {
      const response = await fetch(`/classroom/${path}?${seat()}`, { method: "POST", headers, body });
      const result = await response.json();
      if (response.ok) return result;
      toast(typeof result.detail === "string" ? result.detail : words.unsent);
    } catch {
      toast(words.unsent);
    }
  }

  function attachment(file) {
    if (!file.path) return make("span", "file", `${file.kind === "photo" ? "📷" : "📎"} ${file.name}`);
    const href = `/classroom/files/${file.path}?${seat()}`;
    if (file.kind === "voice") return Object.assign(make("audio"), { src: href, controls: true });
    const face = file.kind === "photo" ? Object.assign(make("img"), { src: href, alt: file.name, onload: follow }) : `📎 ${file.name}`;
    return Object.assign(make("a", "file", face), { href, download: file.name });
  }

  function options(choices) {
    const buttons = choices.options.map((label, option) => button(label, async () => {
      const result = await post("press", [["prompt", choices.prompt_id], ["option", option]]);
      if (result?.taken) {
        pinned = true;
        $("scroller").focus({ preventScroll: true });
        follow();
      } else if (result) toast(result.toast);
    }));
    if (choices.free_text) buttons.push(button(choices.write_label, () => {
      answers = choices.prompt_id;
      drawChips();
      $("text").focus();
    }));
    return make("div", "options", ...buttons);
  }

  function draw(article, entry) {
    article.className = entry.kind + (entry.part === chosen("as") ? " mine" : "");
    // A screen reader hears the finished answer, not each draft.
    article.ariaHidden = entry.kind === "draft" ? "true" : null;
    if (entry.kind === "press") return article.replaceChildren(fill(words.chose, { name: entry.name, option: entry.text }));
    const name = entry.name ?? (entry.to ? `Homeroom → ${entry.to}` : "Homeroom");
    const body = entry.nodes?.map(build) ?? [entry.text];
    article.replaceChildren(make("div", "byline", `${name} · ${clock.format(entry.at * 1000)}`), ...entry.files.map(attachment));
    if (entry.text) article.append(make("div", "bubble", ...body));
    else if (!entry.files.length) article.append(make("div", "bubble muted", words.gone));
    if (entry.choices) article.append(options(entry.choices));
  }

  // The end of the chat, or the start of its last message if that is taller than the window.
  function latest() {
    const { scrollHeight, clientHeight } = $("scroller");
    return Math.min(scrollHeight - clientHeight, ($("log").lastElementChild?.offsetTop ?? 0) - 8);
  }

  function follow() {
    if (pinned && $("scroller").scrollTop < latest()) $("scroller").scrollTop = latest();
  }

  function update({ order, entries, busy }) {
    for (const entry of entries) {
      const item = shown.get(entry.id) ?? { article: make("article") };
      const print = JSON.stringify(entry);
      if (item.print !== print) draw(item.article, entry);
      shown.set(entry.id, { article: item.article, print });
    }
    for (const [id, { article }] of shown) if (!order.includes(id)) { article.remove(); shown.delete(id); }
    order.forEach((id, at) => {
      const { article } = shown.get(id), there = $("log").children[at];
      if (there !== article) $("log").insertBefore(article, there ?? null);
    });
    for (const { id } of entries) if (shown.has(id)) fitFormulas(shown.get(id).article);
    $("welcome").hidden = order.length > 0;
    $("typing").hidden = !busy;
    if (order.length) follow();
    $("log").ariaBusy = "false";
  }

  function connect() {
    source?.close();
    clearTimeout(retry);
    retry = null;
    const own = (source = new EventSource(`/classroom/log?${seat()}`));
    own.addEventListener("log", (event) => update(JSON.parse(event.data)));
    own.onopen = () => {
      clearTimeout(retry);
      retry = null;
      $("offline").hidden = true;
    };
    // The browser retries a dropped stream, but not a refused one.
    own.onerror = () => {
      retry ??= setTimeout(async () => {
        $("offline").hidden = false;
        const probe = await fetch(`/classroom/log?${seat()}`).catch(() => null);
        if ([401, 404].includes(probe?.status)) location.reload();
        else connect();
      }, 3000);
    };
  }

  function sit() {
    shown.clear();
    $("log").ariaBusy = "true";
    $("log").replaceChildren();
    answers = key = "";
    pinned = true;
    drawChips();
    history.replaceState(null, "", `?${seat()}`);
    connect();
  }

  function drawChips() {
    const chip = (label, remove) => Object.assign(button(`${label} ✕`, () => { remove(); key = ""; drawChips(); }), { className: "small", ariaLabel: fill(words.remove, { name: label }) });
    $("chips").replaceChildren(
      ...(answers ? [chip(words.answering, () => (answers = ""))] : []),
      ...files.map((file, at) => chip(`📎 ${file.name}`, () => files.splice(at, 1))),
    );
  }

  function attach(added) {
    for (const file of added) {
      if (files.length >= words.maxFiles || file.size > words.maxBytes) toast(words.tooMuch);
      else files.push(file);
    }
    key = "";
    drawChips();
  }

  async function send() {
    const text = $("text").value;
    if ($("send").disabled || (!text.trim() && !files.length)) return;
    // Kept across retries, so that a message whose receipt was lost is not sent twice.
    key ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
    $("send").disabled = pinned = true;
    const sent = await post("say", [["text", text], ["key", key], ["answers", answers], ...files.map((file) => ["files", file])]);
    $("send").disabled = false;
    if (!sent) return;
    if ($("text").value.startsWith(text)) $("text").value = $("text").value.slice(text.length);
    files = [];
    answers = key = "";
    drawChips();
  }

  $("composer").onsubmit = (event) => { event.preventDefault(); $("text").focus(); send(); };
  $("text").oninput = () => (key = "");
  $("text").onkeydown = (event) => {
    // Enter also picks a candidate in a Chinese input method.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    send();
  };
  $("text").onpaste = (event) => attach(event.clipboardData.files);
  room.ondragover = (event) => event.preventDefault();
  room.ondrop = (event) => { event.preventDefault(); attach(event.dataTransfer.files); };
  $("attach").onclick = () => $("files").click();
  $("files").onchange = () => { attach($("files").files); $("files").value = ""; };
  $("scroller").onscroll = ({ target }) => (pinned = target.scrollTop > latest() - 60);
  for (const suggestion of $("welcome").querySelectorAll("button")) {
    suggestion.onclick = () => { $("text").value = suggestion.textContent; $("scroller").focus(); send(); };
  }
  for (const input of room.querySelectorAll(".switch input")) input.onchange = () => {
    // What was meant for one chat must not go to another.
    $("text").value = "";
    files = [];
    sit();
  };
  $("class")?.addEventListener("change", ({ target }) => (location.search = new URLSearchParams({ class: target.value })));
  sit();
})();

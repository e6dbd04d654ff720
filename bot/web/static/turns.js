// Lights the path of the latest turn as it runs, and keeps the list fresh.
const paths = new Map();
const live = document.getElementById("live");
let refreshing = null;

function light(path) {
  const edges = path.slice(1).map((name, at) => `${path[at]} ${name}`);
  for (const part of document.querySelectorAll("#whole .node, #whole .edge")) {
    part.classList.toggle("lit", path.includes(part.dataset.node) || edges.includes(part.dataset.edge));
  }
  // The graph is many times the size of its box, so the box follows the turn.
  const box = document.querySelector("#watch .scroll");
  const at = box.querySelector(`[data-node="${path.at(-1)}"]`)?.getBoundingClientRect();
  const { right, top, height } = box.getBoundingClientRect();
  if (at) box.scrollBy(at.right + 16 - right, at.top - top - height / 2);
  document.getElementById("running").textContent = path.join(" → ");
}

async function refresh() {
  refreshing = null;
  const response = await fetch(location.href).catch(() => null);
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const list = document.getElementById("recent");
  const focused = list.contains(document.activeElement) && document.activeElement.href;
  list.replaceChildren(...fresh.getElementById("recent").children);
  [...list.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
}

const source = new EventSource("/turns/live");
source.onopen = () => {
  live.classList.add("ok");
  // Turns may have ended while there was no connection.
  paths.clear();
  refreshing ??= setTimeout(refresh, 1000);
};
source.onerror = () => live.classList.remove("ok");
source.addEventListener("step", (message) => {
  const { key, node } = JSON.parse(message.data);
  if (node) {
    paths.set(key, [...(paths.get(key) ?? []), node]);
    light(paths.get(key));
  } else {
    paths.delete(key);
    refreshing ??= setTimeout(refresh, 1000);
  }
});

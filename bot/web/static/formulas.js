// Makes wide formulas fit a narrow screen, on every page.

// A browser never wraps a formula, so it is cut into one for each term.
function breakableFormula(math) {
  const row = math.children.length === 1 && math.firstChild.localName === "mrow" ? math.firstChild : math;
  const terms = document.createDocumentFragment();
  let follows = false;
  for (const part of [...row.children]) {
    const sign = part.localName === "mo" ? part.textContent : "";
    const breaks = follows && /^[-+−±×=≠≈<>≤≥→⇒⇔]$/.test(sign);
    if (breaks) part.setAttribute("form", "infix");
    if (breaks || !terms.lastChild) terms.append(math.cloneNode());
    terms.lastChild.append(part);
    follows = !sign || /[)\]}|!′]/.test(sign);
  }
  return terms;
}

// A term that is still too wide is made smaller, as far as it can be read. Then it scrolls.
function fitFormulas(within) {
  for (const math of within.querySelectorAll("math")) math.style.fontSize = "";
  for (const formula of within.querySelectorAll(".scrolls")) formula.classList.remove("scrolls");
  for (const formula of [...within.querySelectorAll(".formula")].filter((each) => each.scrollWidth > each.clientWidth)) {
    for (const math of formula.children) {
      const share = (formula.clientWidth - 8) / math.getBoundingClientRect().width;
      if (share < 1) math.style.fontSize = `${Math.max(share, 0.6)}em`;
    }
    formula.classList.toggle("scrolls", formula.scrollWidth > formula.clientWidth + 1);
  }
}

for (const math of document.querySelectorAll(".formula math")) math.replaceWith(breakableFormula(math));
fitFormulas(document);
addEventListener("resize", () => fitFormulas(document));
addEventListener("toggle", ({ target }) => fitFormulas(target), true);

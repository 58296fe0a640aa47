// Hides what does not hold every word of the search, in its type's name, its header or its note.
// Overloads share one note, so they are shown and hidden together.
const input = /** @type {HTMLInputElement} */ (document.querySelector("input"));
const tally = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const links = document.querySelectorAll("nav a");
const types = [...document.querySelectorAll("section")].map((section) => ({
  section,
  name: (section.dataset.name ?? "").toLowerCase(),
  parts: [...section.querySelectorAll("article")].map((article) => {
    const prose = [...article.querySelectorAll("h3, p")].map((line) => line.textContent).join(" ");
    return { article, words: `${section.dataset.name}.${article.dataset.name} ${prose}`.toLowerCase() };
  }),
}));

/** @param {string} query */
function search(query) {
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {string} words */
  const matches = (words) => wanted.every((word) => words.includes(word));
  let found = 0;
  types.forEach(({ section, name, parts }, position) => {
    const names = new Set(parts.filter(({ words }) => matches(words)).map(({ article }) => article.dataset.name));
    parts.forEach(({ article }) => (article.hidden = !names.has(article.dataset.name)));
    const shown = parts.filter(({ article }) => !article.hidden).length || Number(matches(name));
    section.hidden = shown === 0;
    links[position].toggleAttribute("hidden", shown === 0);
    found += shown;
  });
  tally.value = wanted.length === 0 ? "" : `${found || "Nothing"} found`;
}

input.hidden = false;
input.addEventListener("input", () => {
  search(input.value);
  scrollTo(0, 0);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.select();
  }
  // A text field would keep these keys to itself.
  if (event.key === "PageDown" || event.key === "PageUp") input.blur();
});

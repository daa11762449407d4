// The text page. Texts go into the page as text nodes only; the server renders the hover cards.

const PAUSE_MS = 200, HOVER_MS = 150, POLL_MS = 3000, SLOW_MS = 4000;
const [input, annotated, language, status, legend, articles, url] =
  ["text", "annotated", "language", "status", "legend", "articles", "url"].map((id) => document.getElementById(id));
const mentionOf = new WeakMap();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("against", failed);
  legend.replaceChildren();
}

async function ask(path, question) {
  const options = question && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
  const response = await fetch(`${location.origin}${location.pathname}/${path}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  const reply = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

// Mentions

function coloured(made, type) {
  made.dataset.kind = type?.match(/PER|ORG|LOC|GPE|FAC/)?.[0] ?? (type ? "other" : "none");
  return made;
}

// Offsets count code points, where a string's own indexes count UTF-16 units.
function marked(text, mentions, from = 0, to = Infinity) {
  const points = Array.from(text), pieces = new DocumentFragment();
  for (const mention of mentions) {
    if (mention.start < from || mention.end > to) continue;
    const words = points.slice(mention.start, mention.end).join("");
    const made = mention.url ? element("a", { href: mention.url, target: "_blank" }, words) : element("span", { tabIndex: 0 }, words);
    coloured(made, mention.type).className = "mention";
    mentionOf.set(made, mention);
    pieces.append(points.slice(from, mention.start).join(""), made);
    from = mention.end;
  }
  pieces.append(points.slice(from, to).join(""));
  return pieces;
}

function sumUp(mentions, reply) {
  const linked = mentions.filter((each) => each.url).length;
  const remarks = [
    `${mentions.length} ${mentions.length === 1 ? "mention" : "mentions"}, ${linked} linked.`,
    reply.is_cut && "There was more: only the first part is shown.",
    !reply.has_tagger && "No tagger is trained, so only the dictionary's names are found.",
  ];
  say(remarks.filter(Boolean).join(" "));
  const types = [...new Set(mentions.map((each) => each.type))].filter(Boolean).sort();
  legend.append(...types.map((type) => coloured(element("span", { className: "tag" }, type), type)));
}

// One request at a time. If the question has changed when the answer comes, that is dropped and the new one asked.
function following(path, question, show) {
  let busy = false, version = 0, timer;
  async function run() {
    if (busy) return;
    busy = true;
    clearTimeout(timer); // Else the same answer would come twice, and take the focus from a mention.
    const asked = version, sent = question();
    const slow = path === "mentions" && setTimeout(say, SLOW_MS, "Still loading: the first use after an import fits the ranker.");
    const reply = await ask(path, sent).catch((error) => error);
    clearTimeout(slow);
    busy = false;
    if (asked !== version) return run();
    if (reply instanceof Error) say(`Not annotated: ${reply.message}`, true);
    show(sent, reply instanceof Error ? null : reply);
  }
  return (delay = 0) => {
    version += 1;
    clearTimeout(timer);
    timer = setTimeout(run, delay);
  };
}

const annotateTyped = following(
  "mentions",
  () => ({ text: input.value.toWellFormed(), language: language.value }),
  ({ text }, reply) => {
    annotated.replaceChildren(marked(text, reply?.mentions ?? []));
    if (reply && text) sumUp(reply.mentions, reply);
    else if (reply) say("People, organisations and places are linked as you type.");
  },
);

const annotateFetched = following(
  "articles",
  () => ({ url: url.value, language: language.value }),
  (_, reply) => {
    articles.replaceChildren(...(reply?.articles ?? []).map(articlePanel));
    if (reply) sumUp(reply.articles.flatMap((each) => each.mentions), reply);
  },
);

function articlePanel({ text, title_end, body_start, url, mentions }) {
  const source = url && element("a", { className: "source", href: url, target: "_blank" }, URL.parse(url)?.host ?? "source");
  const title = title_end && element("h2", { dir: "auto" }, marked(text, mentions, 0, title_end));
  const body = element("p", { className: "prose", dir: "auto" }, marked(text, mentions, body_start));
  return element("section", { className: "panel" }, ...[source, title, body].filter(Boolean));
}

function refresh() {
  const isTyped = !document.getElementById("typed").hidden;
  say(isTyped ? "Loading…" : url.value ? "Fetching…" : "An article's main text is shown, or a feed's summaries.");
  if (isTyped) annotateTyped();
  else if (url.value) annotateFetched();
}

// The hover card

let card, cardOwner, cardTimer;

function closeCard() {
  clearTimeout(cardTimer);
  cardOwner?.removeAttribute("aria-describedby");
  card?.remove();
  card = cardOwner = null;
}

function placeCard() {
  if (!card) return;
  const { left, top, bottom } = cardOwner.getClientRects()[0] ?? {};
  const fitsBelow = bottom + card.offsetHeight + 12 < innerHeight;
  card.style.left = `${Math.max(8, Math.min(left, document.documentElement.clientWidth - card.offsetWidth - 8))}px`;
  card.style.top = `${fitsBelow ? bottom + 4 : Math.max(8, top - card.offsetHeight - 4)}px`;
}

async function openCard(owner) {
  closeCard();
  const { title, qid, type, score, text, language } = mentionOf.get(owner);
  const about = element("span", {}, element("strong", { dir: "auto" }, title ?? text), title ? "" : "Not in the knowledge base");
  const tag = type ? coloured(element("span", { className: "tag" }, type), type) : "";
  card = element("span", { id: "card", role: "tooltip" }, about, element("small", {}, tag, ` score ${score.toFixed(2)}`));
  cardOwner = owner;
  owner.setAttribute("aria-describedby", "card");
  owner.after(card); // There, the tab key leads on to its links.
  placeCard();
  if (!title) return;
  const reply = await ask("card", { language, title, qid }).catch(() => null);
  if (!reply || !about.isConnected) return;
  about.innerHTML = reply.html;
  about.querySelector("img")?.addEventListener("error", ({ target }) => target.parentNode.remove());
  placeCard();
}

function attend({ target }) {
  const owner = target.closest(".mention");
  clearTimeout(cardTimer);
  if (card?.contains(target) || owner === cardOwner) return;
  // A pause keeps a passing pointer from sending queries, and lets it cross over to the card.
  cardTimer = setTimeout(() => (owner?.isConnected ? openCard(owner) : closeCard()), HOVER_MS);
}

// Wiring

async function followImports() {
  const { languages } = document.hidden ? {} : await ask("languages").catch(() => ({}));
  const chosen = language.value;
  if (languages && languages.join() !== Array.from(language.options, (each) => each.value).join()) {
    language.replaceChildren(...languages.map((each) => new Option(each, each, false, each === chosen)));
    for (const id of ["choices", "work"]) document.getElementById(id).hidden = !languages.length;
    document.getElementById("missing").hidden = languages.length > 0;
    if (language.value && language.value !== chosen) refresh();
  }
  setTimeout(followImports, POLL_MS);
}

for (const tab of document.querySelectorAll("[data-shows]")) {
  tab.addEventListener("click", () => {
    for (const each of document.querySelectorAll("[data-shows]")) {
      each.ariaCurrent = each === tab ? "true" : null;
      document.getElementById(each.dataset.shows).hidden = each !== tab;
    }
    (tab.dataset.shows === "typed" ? input : url).focus();
    refresh();
  });
}
document.getElementById("fetch").addEventListener("submit", (event) => {
  event.preventDefault();
  refresh();
});
input.addEventListener("input", () => annotateTyped(PAUSE_MS));
language.addEventListener("change", refresh);
document.body.addEventListener("pointerover", attend);
document.body.addEventListener("focusin", attend);
addEventListener("scroll", placeCard);
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  if (card?.contains(document.activeElement)) cardOwner.focus();
  closeCard();
});
if (language.value) refresh(); // The models load while the person starts to type.
setTimeout(followImports, POLL_MS);

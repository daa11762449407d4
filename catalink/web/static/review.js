// The keys of the review page. The server renders every card, so no text from a dump is handled here.

const VERDICTS = { s: "right", d: "wrong", u: "unsure" };
const WORDS = { right: "same", wrong: "different", unsure: "unsure" };
const HISTORY = `undo ${location.pathname}`;

const stage = document.getElementById("stage");
const status = document.getElementById("status");
const undoable = JSON.parse(sessionStorage.getItem(HISTORY) ?? "[]");
let busy = false;

function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("against", failed);
}

async function send(decision) {
  const response = await fetch(location.origin + location.pathname, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(decision),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  stage.innerHTML = reply.html;
  scrollTo(0, 0);
  return reply.before;
}

async function judge(verdict) {
  const card = stage.querySelector(".card");
  if (!card) return;
  const { left, chosen } = card.dataset;
  const { right } = card.querySelector(`th[data-column="${chosen}"]`).dataset;
  const before = await send({ left, right, verdict });
  undoable.push({ left, right, verdict: before ?? "undone" });
  say(`Saved ${left} and ${right} as ${WORDS[verdict]}.`);
}

async function undo() {
  const last = undoable.at(-1);
  if (!last) return say("Nothing to undo.");
  await send(last);
  undoable.pop();
  say(`Took back the verdict on ${last.left} and ${last.right}.`);
}

function choose(column) {
  const card = stage.querySelector(".card");
  if (card?.querySelector(`th[data-column="${column}"]`)) card.dataset.chosen = column;
}

async function press(key) {
  // A key pressed before the next card shows would judge a card that nobody has seen.
  if (busy) return;
  busy = true;
  try {
    await (key === "z" ? undo() : judge(VERDICTS[key]));
    sessionStorage.setItem(HISTORY, JSON.stringify(undoable));
  } catch (error) {
    say(`Not saved: ${error.message}`, true);
  } finally {
    busy = false;
  }
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard of another script, the key's place stands for its letter.
  const isLatin = /^[ -~]*$/.test(event.key);
  const key = (isLatin ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
  if (/^[sduz]$/.test(key)) press(key);
  else if (/^[1-9]$/.test(key)) choose(key);
});

addEventListener("click", ({ target }) => {
  const { key, column } = target.closest("[data-key], [data-column]")?.dataset ?? {};
  if (key) {
    press(key);
    document.activeElement.blur(); // Else the space bar would judge again, where it should scroll.
  } else if (column && !target.closest("a")) choose(column);
});

const HANDS = ["✊", "✋", "✌️", "🖖", "🦎"];
const KEYS = "rpskl";
const HISTORY = 30;
const TONES = { 1: "good", 0: "", "-1": "bad" };

const $ = (id) => document.getElementById(id);
const fields = $("settings").elements;
let options, game;
let queue = Promise.resolve();

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

async function ask(action, request = {}) {
  const response = await fetch(action, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ game: game?.game, ...request }),
  }).catch(() => {
    throw new Error("the server has stopped; run rps play --web again");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// One task at a time, so that fast keys are all played, and in order.
function later(task) {
  queue = queue.then(task).then(
    () => { $("error").hidden = true; },
    (error) => Object.assign($("error"), { textContent: `Sorry: ${error.message}.`, hidden: false }),
  );
}

async function sha256(text) {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(bytes), (b) => b.toString(16).padStart(2, "0")).join("");
}

function showSettings() {
  const opponent = options.opponents[fields.opponent.selectedIndex];
  if (!opponent.signs.includes(Number(fields.signs.value))) fields.signs.value = 3;
  for (const option of fields.signs.options) {
    option.disabled = !opponent.signs.includes(Number(option.value));
  }
  for (const label of document.querySelectorAll(".link")) {
    label.hidden = opponent.name !== "link_network";
  }
  const only = opponent.signs.includes(5) ? "" : " Three signs only.";
  $("summary").textContent = `${opponent.name}: ${opponent.summary.replace(/\.?$/, ".")}${only}`;
}

function showState(tally, verdict, tone = "") {
  ["won", "drawn", "lost"].forEach((id, index) => { $(id).textContent = tally[index]; });
  Object.assign($("verdict"), { textContent: verdict, className: tone });
  $("seal").textContent = game.over ? "" :
    `Its move for round ${game.played + 1} of ${game.rounds} is already sealed: ${game.commitment.slice(0, 10)}`;
  $("learn").disabled = $("save").disabled = !game.played;
  for (const button of $("moves").children) button.disabled = game.over;
}

async function start() {
  showSettings();
  const choice = {
    opponent: fields.opponent.value,
    signs: Number(fields.signs.value),
    memory: fields.memory.valueAsNumber,
    draws_lose: fields.draws_lose.checked,
  };
  game = { ...choice, ...(await ask("start", choice)), played: 0, over: false };
  $("moves").replaceChildren(...options.names.slice(0, game.signs).map((name, move) => {
    const button = element("button", name);
    button.prepend(element("span", HANDS[move]));
    const beaten = options.names.filter((_, other) => game.payoff[move][other] > 0);
    if (game.signs > 3) button.append(element("small", `beats ${beaten.join(", ")}`, "faint"));
    button.append(element("kbd", KEYS[move]));
    button.setAttribute("aria-label", name);
    button.setAttribute("aria-keyshortcuts", KEYS[move]);
    button.onclick = () => later(() => play(move));
    return button;
  }));
  for (const id of ["yours", "theirs", "history"]) $(id).replaceChildren();
  $("name").textContent = game.opponent;
  $("learned").hidden = true;
  showState([0, 0, 0], "Click a sign, or press its key.");
}

async function play(move) {
  if (game.over || move >= game.signs) return;
  const round = await ask("move", { move });
  const [yours, theirs] = [options.names[round.yours], options.names[round.theirs]];
  const kept = round.proof.startsWith(`${theirs} `) && (await sha256(round.proof)) === game.commitment;
  Object.assign(game, { commitment: round.commitment, over: round.over, played: game.played + 1 });

  $("yours").textContent = HANDS[round.yours];
  $("theirs").textContent = HANDS[round.theirs];
  const verdict = round.result > 0 ? `You win: ${yours} beats ${theirs}.`
    : round.result < 0 ? `You lose: ${theirs} beats ${yours}.` : `A draw: both played ${yours}.`;
  const mark = element("li", "", TONES[round.result]);
  mark.title = verdict;
  $("history").append(mark);
  if (game.played > HISTORY) $("history").firstChild.remove();
  showState(round.tally, verdict + (game.over ? " The game is over." : ""), TONES[round.result]);
  if (!kept) throw new Error("that move does not match its seal; start a new game");
  if (game.over) await learn();
}

async function learn() {
  $("lessons").replaceChildren(element("li", "Studying your moves…", "faint"));
  $("learned").hidden = false;
  const { lessons } = await ask("lessons");
  $("lessons").replaceChildren(...lessons.map((lesson) => element("li", lesson)));
  $("learned").scrollIntoView({ block: "nearest" });
}

async function save() {
  const { csv } = await ask("save");
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "game.csv" }).click();
}

$("learn").onclick = () => later(learn);
$("save").onclick = () => later(save);
$("restart").onclick = () => later(start);
$("settings").onsubmit = (event) => event.preventDefault();
$("settings").onchange = () => later(start);
document.onkeydown = (event) => {
  const move = event.key.length === 1 ? KEYS.indexOf(event.key.toLowerCase()) : -1;
  if (move < 0 || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // A list that still has the focus would jump to "rock", and so end the game.
  event.preventDefault();
  later(() => play(move));
};

later(async () => {
  options = await ask("options");
  fields.opponent.append(...options.opponents.map(({ name }) => new Option(name)));
  fields.opponent.value = options.opponent;
  fields.signs.value = options.signs;
  Object.assign(fields.memory, { value: options.memory, max: options.max_memory });
  fields.draws_lose.checked = options.draws_lose;
  await start();
});

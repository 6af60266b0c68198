const HANDS = ["✊", "✋", "✌️", "🖖", "🦎"];
const KEYS = "rpskl";
const HISTORY = 30;
const TONES = { 1: "good", 0: "", "-1": "bad" };

const $ = (id) => document.getElementById(id);
const fields = $("settings").elements;
let options, game;
// The settings of a new game that waits for a yes. Nothing else replaces a game with a round in it.
let proposed = null;
let queue = Promise.resolve();

class Refusal extends Error {}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function tell(id, text) {
  Object.assign($(id), { textContent: text, hidden: !text });
}

async function ask(action, request = {}) {
  let response, answer;
  try {
    response = await fetch(action, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ game: game?.game, ...request }),
    });
    answer = await response.json();
  } catch {
    throw new Error("the server did not answer; try again, if rps play --web is still running");
  }
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

// One task at a time, so that fast keys are all played, and in order.
function later(task) {
  queue = queue.then(task).then(
    () => tell("error", ""),
    (error) => tell("error", `Sorry: ${error.message}.`),
  );
}

// The game

async function sha256(text) {
  const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(bytes), (b) => b.toString(16).padStart(2, "0")).join("");
}

function roundText({ yours, theirs, result }) {
  const [a, b] = [options.names[yours], options.names[theirs]];
  return result > 0 ? `You win: ${a} beats ${b}.`
    : result < 0 ? `You lose: ${b} beats ${a}.` : `A draw: both played ${a}.`;
}

function verdict() {
  const [won, , lost] = game.tally;
  const last = game.recent.at(-1);
  if (game.forfeit) return [`You won the game: ${game.settings.opponent} forfeited (${game.forfeit}).`, 1];
  if (!game.over) return last ? [roundText(last), last.result] : ["Click a sign, or press its key.", 0];
  if (won === lost) return [`The game is a draw, ${won} to ${lost}.`, 0];
  return won > lost ? [`You won the game, ${won} to ${lost}.`, 1]
    : [`${game.settings.opponent} won the game, ${lost} to ${won}.`, -1];
}

function showGame() {
  const [text, tone] = verdict();
  const last = game.recent.at(-1);
  ["won", "drawn", "lost"].forEach((id, index) => { $(id).textContent = game.tally[index]; });
  Object.assign($("verdict"), { textContent: text, className: TONES[tone] });
  $("verdict").classList.toggle("final", game.over);
  for (const side of ["yours", "theirs"]) {
    $(side).textContent = last ? HANDS[last[side]] : "";
    $(`${side}-name`).textContent = last ? options.names[last[side]] : "";
  }
  $("history").replaceChildren(...game.recent.map((round) =>
    Object.assign(element("li", "", TONES[round.result]), { title: roundText(round) })));
  $("seal").textContent = game.over ? "" :
    `Its move for round ${game.played + 1} of ${game.rounds} is already sealed: ${game.commitment.slice(0, 10)}`;
  $("learn").disabled = $("save").disabled = !game.played;
  for (const button of $("moves").children) button.disabled = game.over;
}

function sitDown(state) {
  game = state;
  sessionStorage.setItem("game", game.game);
  $("moves").replaceChildren(...options.names.slice(0, game.settings.signs).map((name, move) => {
    const button = element("button", name);
    button.prepend(element("span", HANDS[move]));
    const beaten = options.names.filter((_, other) => game.payoff[move][other] > 0);
    if (game.settings.signs > 3) button.append(element("small", `beats ${beaten.join(", ")}`, "faint"));
    button.append(element("kbd", KEYS[move]));
    button.setAttribute("aria-label", name);
    button.setAttribute("aria-keyshortcuts", KEYS[move]);
    button.onclick = () => choose(move);
    return button;
  }));
  $("name").textContent = game.settings.opponent;
  $("learned").hidden = true;
  withdraw();
  showGame();
}

// Takes the server's newer state, and checks the round that this page holds the seal for.
async function advance(state) {
  const sealed = state.played > game.played && state.recent.at(game.played - state.played);
  const kept = !sealed || (sealed.proof.startsWith(`${options.names[sealed.theirs]} `)
    && (await sha256(sealed.proof)) === game.commitment);
  Object.assign(game, state, { unsure: false });
  showGame();
  if (!kept) throw new Error("that move does not match its seal; start a new game");
  if (game.over) await reveal();
  else if (!$("learned").hidden) await learn();
}

async function play(move) {
  if (game.unsure) await advance(await ask("state"));
  if (game.over || move >= game.settings.signs) return;
  const { played } = game;
  let answer;
  try {
    answer = await ask("move", { move, round: played + 1 });
  } catch (error) {
    // The move may have been played and only the reply lost, so ask where the game stands.
    game.unsure = true;
    await advance(await ask("state"));
    if (game.played === played) throw error;
    return;
  }
  const { yours, theirs, result, proof, ...state } = answer;
  const recent = [...game.recent, { yours, theirs, result, proof }].slice(-HISTORY);
  await advance({ ...state, recent });
}

function choose(move) {
  const typed = game && readForm();
  later(async () => {
    if (!game) throw new Error("there is no game; reload the page");
    // A number that was typed before the first move counts, even without Enter.
    if (typed && !game.played && !isRunning(typed) && memoryFits(typed)) await start(typed);
    withdraw();
    await play(move);
  });
}

async function learn() {
  const { lessons } = await ask("lessons").catch((error) => {
    $("learned").hidden = true;
    throw error;
  });
  $("lessons").replaceChildren(...lessons.map((lesson) => element("li", lesson)));
  $("learned").hidden = false;
}

async function reveal() {
  await learn();
  (game.over ? $("verdict") : $("learned")).scrollIntoView({ block: "nearest" });
}

async function save() {
  const { csv } = await ask("save");
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "game.csv" }).click();
}

// The settings

function readForm() {
  const opponent = options.opponents[fields.opponent.selectedIndex];
  const signs = Number(fields.signs.value);
  return {
    opponent: opponent.name,
    signs: opponent.signs.includes(signs) ? signs : opponent.signs[0],
    memory: fields.memory.valueAsNumber,
    draws_lose: fields.draws_lose.checked,
  };
}

function showForm(settings) {
  const opponent = options.opponents.find(({ name }) => name === settings.opponent);
  for (const name of ["opponent", "signs", "memory"]) fields[name].value = settings[name];
  fields.draws_lose.checked = settings.draws_lose;
  for (const option of fields.signs.options) {
    option.disabled = !opponent.signs.includes(Number(option.value));
  }
  for (const label of document.querySelectorAll(".link")) {
    label.hidden = opponent.name !== "link_network";
  }
  const only = opponent.signs.includes(5) ? "" : " Three signs only.";
  $("summary").textContent = `${opponent.name}: ${opponent.summary.replace(/\.?$/, ".")}${only}`;
}

function isRunning(settings) {
  return Object.entries(settings).every(([name, value]) => game.settings[name] === value);
}

function memoryFits({ memory }) {
  const fits = Number.isInteger(memory) && memory >= 1 && memory <= options.max_memory;
  tell("memory-error", fits ? "" : `Give a whole number from 1 to ${options.max_memory}.`);
  // Not once the field is left: that may be by a click, which scrolling would lose.
  if (!fits && document.activeElement === fields.memory) $("memory-error").scrollIntoView({ block: "nearest" });
  return fits;
}

async function start(settings) {
  try {
    sitDown({ ...(await ask("start", settings)), settings });
  } finally {
    if (game) withdraw();
  }
}

// Starts a game if none would be lost. Otherwise it asks, below the element `place`.
async function propose(settings, place) {
  if (!game?.played) return start(settings);
  proposed = settings;
  showForm(settings);
  const rounds = `${game.played} round${game.played > 1 ? "s" : ""}`;
  $("question").textContent = `Start a new game against ${settings.opponent}? This one, of ${rounds} `
    + `against ${game.settings.opponent}, will be gone unless you save it first.`;
  if (place.nextElementSibling !== $("confirm")) place.after($("confirm"));
  $("confirm").hidden = false;
}

function withdraw() {
  proposed = null;
  $("confirm").hidden = true;
  showForm(game.settings);
}

$("learn").onclick = () => later(reveal);
$("save").onclick = () => later(save);
$("restart").onclick = () => later(async () => {
  await propose(proposed ?? game?.settings ?? readForm(), $("actions"));
  $("confirm").scrollIntoView({ block: "nearest" });
});
$("yes").onclick = () => later(async () => {
  if (!proposed) return;
  await start(proposed);
  scrollTo(0, 0);
});
$("no").onclick = () => later(withdraw);
$("settings").onsubmit = (event) => event.preventDefault();
fields.memory.oninput = () => fields.memory.value && memoryFits(readForm());
$("settings").onchange = ({ target }) => {
  const settings = readForm();
  later(async () => {
    if (!memoryFits(settings)) settings.memory = (proposed ?? game.settings).memory;
    if (isRunning(settings)) return withdraw();
    await propose(settings, $("settings"));
    // A typed number is reported as the mouse goes down elsewhere: scrolling would lose that click.
    if (target !== fields.memory) $("confirm").scrollIntoView({ block: "nearest" });
  });
};
document.onkeydown = (event) => {
  if (event.key === "Escape" && proposed) later(withdraw);
  const move = event.key.length === 1 ? KEYS.indexOf(event.key.toLowerCase()) : -1;
  if (move < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
  // A list that still has the focus would jump to "rock".
  event.preventDefault();
  if (!event.repeat) choose(move);
};

later(async () => {
  options = await ask("options");
  fields.opponent.append(...options.opponents.map(({ name }) => new Option(name, name)));
  fields.memory.max = options.max_memory;
  showForm(options);
  const kept = sessionStorage.getItem("game");
  const state = kept && await ask("state", { game: kept }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  if (state) sitDown(state);
  else await start(readForm());
  if (kept && !state) throw new Error("the server no longer has your last game, so this is a new one");
  if (game.over) await learn();
});

const HANDS = ["✊", "✋", "✌️", "🖖", "🦎"];
const KEYS = "rpskl";
const TONES = { 1: "good", 0: "", "-1": "bad" };

const $ = (id) => document.getElementById(id);
const fields = $("settings").elements;
let options, game;
let queue = Promise.resolve();

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(text, task) {
  return Object.assign(element("button", text), { onclick: () => later(task) });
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
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// One task at a time, so that fast keys are all played, and in order. Each retries a failed load.
function later(task) {
  queue = queue.then(() => game ?? load()).then(task).then(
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

function result({ tally: [won, , lost], forfeit, settings: { opponent } }) {
  if (forfeit) return [`You won the game: ${opponent} forfeited (${forfeit}).`, 1];
  if (won === lost) return [`The game is a draw, ${won} to ${lost}.`, 0];
  return won > lost ? [`You won the game, ${won} to ${lost}.`, 1]
    : [`${opponent} won the game, ${lost} to ${won}.`, -1];
}

function moveButton(name, move) {
  const sign = button(name, () => play(move));
  sign.prepend(element("span", HANDS[move]));
  const beaten = options.names.filter((_, other) => game.payoff[move][other] > 0);
  if (game.settings.signs > 3) sign.append(element("small", `beats ${beaten.join(", ")}`, "faint"));
  sign.append(element("kbd", KEYS[move]));
  return Object.assign(sign, { ariaLabel: name, ariaKeyShortcuts: KEYS[move] });
}

function title({ opponent, signs, memory }) {
  return opponent + (signs > 3 ? ", 5 signs" : "") + (opponent === "link_network" ? `, memory ${memory}` : "");
}

function listed(other) {
  const { settings, tally: [won, , lost], played, over, forfeit } = other;
  const standing = `${won} to ${lost} after round ${played}${forfeit ? ", when it forfeited" : ""}`;
  const item = element("li", "");
  item.append(element("span", `Against ${title(settings)}: ${standing}`));
  item.append(button(over ? "Show" : "Resume", () => resume(other)), button("Save", () => save(other)));
  return item;
}

async function show(state) {
  if (state.game !== game?.game) $("learned").hidden = true;
  game = state;
  history.replaceState(null, "", `#${game.game}`);
  const { signs, opponent } = game.settings;
  const last = game.recent.at(-1);
  const [text, tone] = game.over ? result(game)
    : last ? [roundText(last), last.result] : ["Click a sign, or press its key.", 0];
  Object.assign($("verdict"), { textContent: text, className: TONES[tone] });
  $("verdict").classList.toggle("final", game.over);
  $("name").textContent = opponent;
  $("playing").textContent = `You are playing ${title(game.settings)}.`;
  ["won", "drawn", "lost"].forEach((id, index) => { $(id).textContent = game.tally[index]; });
  for (const side of ["yours", "theirs"]) {
    $(side).textContent = last ? HANDS[last[side]] : "";
    $(`${side}-name`).textContent = last ? options.names[last[side]] : "";
  }
  if ($("moves").children.length !== signs) $("moves").replaceChildren(...options.names.slice(0, signs).map(moveButton));
  for (const sign of $("moves").children) sign.disabled = game.over;
  $("history").replaceChildren(...game.recent.map((round) =>
    Object.assign(element("li", "", TONES[round.result]), { title: roundText(round) })));
  $("seal").textContent = game.over ? "" :
    `Its move for round ${game.played + 1} of ${game.rounds} is already sealed: ${game.commitment.slice(0, 10)}`;
  $("learn").disabled = $("save").disabled = !game.played;
  $("end").disabled = !game.played || (game.over && !game.ended);
  $("end").textContent = game.ended ? "Play on" : "End game";
  $("games").replaceChildren(...game.others.map(listed));
  $("earlier").hidden = !game.others.length;
  if (game.over || !$("learned").hidden) await learn();
}

// Takes the server's newer state, and checks the round that this page holds the seal for.
async function advance(state) {
  const sealed = state.played > game.played && state.recent.at(game.played - state.played);
  const kept = !sealed || (sealed.proof.startsWith(`${options.names[sealed.theirs]} `)
    && (await sha256(sealed.proof)) === game.commitment);
  await show(state);
  if (!kept) throw new Error("that move does not match its seal; start a new game");
  if (game.over) $("verdict").scrollIntoView({ block: "nearest" });
}

async function play(move) {
  if (game.unsure) await advance(await ask("state"));
  if (game.over || move >= game.settings.signs) return;
  const { played } = game;
  await advance(await ask("move", { move, round: played + 1 }).catch(async (error) => {
    // The move may have been played and only the reply lost, so ask where the game stands.
    game.unsure = true;
    const state = await ask("state");
    if (state.played === played) throw error;
    return state;
  }));
}

async function learn() {
  const { lessons } = await ask("lessons");
  $("lessons").replaceChildren(...lessons.map((lesson) => element("li", lesson)));
  $("learned").hidden = false;
}

async function save({ game: key, settings }) {
  const { csv } = await ask("save", { game: key });
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `game-${settings.opponent}.csv` }).click();
}

// Choosing a game. None of this destroys one: the server keeps them all.

// The form's settings, or null if its memory is no good. It also makes the form fit its opponent.
function checkForm() {
  const { name, signs, summary } = options.opponents[fields.opponent.selectedIndex];
  for (const option of fields.signs.options) option.disabled = !signs.includes(Number(option.value));
  if (!signs.includes(Number(fields.signs.value))) fields.signs.value = signs[0];
  for (const label of document.querySelectorAll(".link")) label.hidden = name !== "link_network";
  $("summary").textContent = `${name}: ${summary.replace(/\.?$/, ".")}${signs.includes(5) ? "" : " Three signs only."}`;
  if (name !== "link_network" && !fields.memory.validity.valid) fields.memory.value = options.memory;
  tell("memory-error", fields.memory.validity.valid ? "" : `Give a whole number from 1 to ${options.max_memory}.`);
  const link = { memory: fields.memory.valueAsNumber, draws_lose: fields.draws_lose.checked };
  return fields.memory.validity.valid ? { opponent: name, signs: Number(fields.signs.value), ...link } : null;
}

function fillForm(settings) {
  for (const name of ["opponent", "signs", "memory"]) fields[name].value = settings[name];
  fields.draws_lose.checked = settings.draws_lose;
  return checkForm();
}

async function start(settings) {
  if (!settings) throw new Error(`the moves remembered must be from 1 to ${options.max_memory}`);
  await show(await ask("start", settings));
}

async function resume({ game: key, settings }) {
  const state = await ask("state", { game: key });
  fillForm(settings);
  await show(state);
  scrollTo(0, 0);
}

// Takes up the game in the page's address, or else the latest unfinished one.
async function load() {
  options = await ask("options");
  fields.opponent.replaceChildren(...options.opponents.map(({ name }) => new Option(name, name)));
  fields.memory.max = options.max_memory;
  const kept = options.games.find((each) => location.hash ? `#${each.game}` === location.hash : each.played && !each.over);
  const isLost = location.hash && !kept;
  await (kept ? resume(kept) : start(fillForm(options)));
  if (isLost) throw new Error("the server does not have that game, so this is a new one");
}

$("learn").onclick = () => later(() => learn().then(() => $("learned").scrollIntoView({ block: "nearest" })));
$("end").onclick = () => later(async () => advance(await ask("end", { undo: game.ended })));
$("save").onclick = () => later(() => save(game));
$("restart").onclick = () => later(() => start(checkForm()));
$("settings").onsubmit = (event) => event.preventDefault();
$("settings").oninput = () => {
  const settings = options && checkForm();
  if (settings) later(() => start(settings));
  else $("memory-error").scrollIntoView({ block: "nearest" });
};
// Letters belong to the list of opponents while it has the focus, so the mouse does not leave it there.
fields.opponent.onpointerdown = () => { fields.opponent.onchange = () => fields.opponent.blur(); };
fields.opponent.onkeydown = (event) => {
  fields.opponent.onchange = null;
  event.stopPropagation();
};
document.onkeydown = (event) => {
  const move = event.key.length === 1 ? KEYS.indexOf(event.key.toLowerCase()) : -1;
  if (move < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) later(() => play(move));
};
// The page may move under a double click. Only a sign can be meant twice.
let clicked;
addEventListener("click", (event) => {
  if (event.detail <= 1) clicked = event.target.closest("#moves");
  else if (!clicked) event.stopPropagation();
}, true);

later(() => {});

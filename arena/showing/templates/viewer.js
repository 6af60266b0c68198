const $ = (id) => document.getElementById(id);
const packed = new Blob([Uint8Array.from(atob($("data").textContent), (c) => c.charCodeAt())]);
const unpacked = packed.stream().pipeThrough(new DecompressionStream("deflate"));
const { signs, matches } = await new Response(unpacked).json();
const LETTERS = "RPSKL";
const REACH = 7;
let match, moves, margins, timer;

// The address alone says which match is shown, so that links, Back and a reload all agree.
function choose() {
  const wanted = Number(location.hash.replace("#match-", ""));
  const number = wanted in matches ? wanted : 0;
  match = matches[number];
  $("match").selectedIndex = number;
  $("outcome").textContent = match.outcome;
  $("legend").textContent = `The margin of ${match.players[0]}. ${match.legend}`;
  $("viewed").innerHTML = match.curve;
  const pairs = Array.from(match.rounds, (letter) => letter.charCodeAt() - 97);
  moves = [pairs.map((pair) => Math.floor(pair / 5)), pairs.map((pair) => pair % 5)];
  const [first, second] = moves;
  margins = [0];
  for (let i = 0; i < first.length; i++) margins.push(margins[i] + match.payoff[first[i]][second[i]]);
  $("round").max = first.length;
  pause();
  show(1);
}

function show(wanted) {
  const last = margins.length - 1;
  const round = Math.min(Math.max(wanted, 1), last);
  const margin = margins[round];
  $("round").value = round;
  $("position").value = `Round ${round} of ${last}, margin ${margin > 0 ? "+" : ""}${margin}`;
  $("back").disabled = round <= 1;
  $("next").disabled = round === last;
  if (round === last) pause();
  $("viewed").style.setProperty("--cursor", `${(100 * round) / (last || 1)}%`);
  for (const seat of [0, 1]) showSeat(seat, round);
  $("leads").textContent = [0, 1].map((seat) => leads(seat, round)).filter(Boolean).join("\n");
}

function showSeat(seat, round) {
  const won = (r) => margins[r] - margins[r - 1] === (seat ? -1 : 1);
  const cells = [];
  for (let r = round - REACH; r <= round + REACH; r++) {
    const cell = document.createElement("li");
    cell.textContent = LETTERS[moves[seat][r - 1]] ?? "";
    cell.classList.toggle("won", won(r));
    cell.classList.toggle("now", r === round);
    cells.push(cell);
  }
  $(`strip${seat}`).replaceChildren(...cells);
  const move = round ? `${signs[moves[seat][round - 1]]}${won(round) ? ", and wins" : ""}` : "no move";
  $(`move${seat}`).textContent = `${match.players[seat]}: ${move}`;
}

function leads(seat, round) {
  const active = Object.entries(match.leads[seat]).flatMap(([layer, spans]) =>
    spans.filter(([, first, last]) => first <= round && round <= last).map(([name]) => `${layer} ${name}`));
  return active.length ? `Behind ${match.players[seat]}'s move: ${active.join("; ")}` : "";
}

function step(by) {
  show($("round").valueAsNumber + by);
}

function pause() {
  timer = clearInterval(timer);
  $("run").textContent = "Play";
}

onhashchange = choose;
$("match").onchange = () => {
  history.replaceState(null, "", `#match-${$("match").selectedIndex}`);
  choose();
};
$("round").oninput = () => step(0);
$("back").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("run").onclick = () => {
  if (timer) return pause();
  if ($("next").disabled) show(1);
  timer = setInterval(() => step(1), 150);
  $("run").textContent = "Pause";
};
$("viewed").onclick = ({ clientX }) => {
  const { left, width } = $("viewed").getBoundingClientRect();
  show(Math.round(((clientX - left) / width) * (margins.length - 1)));
};
document.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.metaKey || event.target.matches("input, .scroll")) return;
  // With the focus on the list of matches, the browser would pick another match.
  event.preventDefault();
  step(by);
};
choose();

const solution = JSON.parse(document.getElementById("solution").textContent);
const RANKS = "23456789TJQKA", SUITS = "cdhs", SIGNS = "♣♦♥♠", STREETS = ["Flop", "Turn", "River"];
const cardName = (card) => RANKS[card >> 2] + SUITS[card & 3];
const COMBOS = [];
for (let high = 1; high < 52; high++) for (let low = 0; low < high; low++) COMBOS.push([cardName(high), cardName(low)]);

const byId = (id) => document.getElementById(id);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const percent = (share, digits = 1) => (Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : "-");
const shortened = (label) => label.replace(/ \(.*| to/g, "");
const chips = (amount) => (Number.isFinite(amount) ? amount.toFixed(solution.places).replace(/^-(?=[0.]*$)/, "") : "-");
const signed = (card) => card[0] + SIGNS[SUITS.indexOf(card[1])];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}
const playingCard = (card) => make("span", { className: `playing ${card[1]}` }, signed(card));
const row = (tag, cells, properties = {}) => make("tr", properties, cells.map((cell) => make(tag, {}, cell)));

// Decisions come from the server, or from the page, where each board is compressed by itself.
const loaded = new Map();
function once(key, load) {
  if (!loaded.has(key)) loaded.set(key, load().catch((error) => { loaded.delete(key); throw error; }));
  return loaded.get(key);
}
async function decision(line, board) {
  if (solution.served) {
    const ask = async () => (await fetch(`/node?line=${encodeURIComponent(line)}`)).json();
    return once(line, ask).catch(() => ({ error: "The server has stopped. Start it again to see more." }));
  }
  const packed = solution.boards[board.join("")];
  const unpack = () => {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };
  const error = "This file does not hold that decision. To see every line, save the solution with --save, "
    + "then run: kibitz poker view FILE --serve";
  return (packed && (await once(board.join(""), unpack))[line]) || { error };
}

function handsOf(node, board) {
  const live = solution.held[node.player === "OOP" ? 0 : 1].filter((combo) => !COMBOS[combo].some((card) => board.includes(card)));
  const locked = new Set(node.locked);
  return live.reverse().map((combo, i) => {
    const mix = node.strategy.map((shares) => shares[i] / 1000);
    const evs = node.evs.map((values) => (values[i] ?? NaN) / 10 ** solution.places);
    const ev = sum([...mix.keys()], (action) => mix[action] * evs[action]) / sum(mix, Number);
    const [equity, bluffs] = [node.equity[i], node.bluffs?.[i]].map((share) => (share ?? NaN) / 1000);
    const weight = node.weights[i] / 1000;
    return { cards: COMBOS[combo], cell: solution.cells[combo], weight, mix, evs, ev, equity, bluffs, locked: locked.has(i) };
  });
}

// The line is `words`. The first `shown` of them lead to what is on the screen.
let words = [], shown = 0, mode = "Strategy", pointed = null, pinned = false, latest = 0;

function go(line, upTo = line.length) {
  [words, shown] = [line, upTo];
  // A page inside a notebook has no address to keep the line in.
  if (location.protocol !== "about:") history.replaceState(null, "", `#${words.slice(0, shown).join("-")}`);
  return draw();
}

async function draw() {
  const turn = ++latest, steps = [];
  byId("viewer").ariaBusy = "true";
  let board = solution.board, next = "action";
  for (let i = 0; i <= words.length; i++) {
    const step = { kind: next, board, index: i, word: words[i] };
    steps.push(step);
    if (next === "action") {
      step.node = await decision(words.slice(0, i).join(" "), board);
      next = step.node.actions?.find((action) => action.name === words[i])?.next;
    } else if (next === "card" && /^[2-9TJQKA][cdhs]$/.test(words[i]) && !board.includes(words[i])) {
      [board, next] = [[...board, words[i]], "action"];
    } else next = undefined;
    if (!next) break;
  }
  if (turn !== latest) return;
  [words, shown] = [words.slice(0, steps.length - 1), Math.min(shown, steps.length - 1)];
  drawPath(steps);
  drawStep(steps[shown]);
  byId("viewer").ariaBusy = "false";
}

const take = (index, word) => (words[index] === word ? go(words, index + 1) : go([...words.slice(0, index), word]));

function drawPath(steps) {
  const title = (text, index) => make("button", { onclick: () => go(words, index) }, text);
  const columns = steps.map(({ kind, node, board, index }) => {
    const column = make("div", { className: `step${index === shown ? " current" : ""}` });
    if (kind === "end") column.append(title("End", index), make("span", {}, words[index - 1] === "f" ? "Fold" : "Showdown"));
    else if (kind === "card") column.append(title(STREETS[board.length - 2], index), title(words[index] ? playingCard(words[index]) : "Pick a card", index));
    else column.append(title(node.error ? "Not here" : `${node.player} · pot ${node.pot}`, index));
    for (const { name, label } of node?.actions ?? []) {
      column.append(make("button", { className: words[index] === name ? "taken" : "", onclick: () => take(index, name) }, label));
    }
    return column;
  });
  const start = make("div", { className: "step" }, title(STREETS[solution.board.length - 3], 0), make("span", {}, solution.board.map(playingCard)));
  byId("path").replaceChildren(start, ...columns);
  byId("path").scrollLeft = columns[shown].offsetLeft + columns[shown].offsetWidth - byId("path").offsetLeft - byId("path").clientWidth + 8;
}

function drawStep({ kind, node, board, index }) {
  const over = "The betting is over. Choose an earlier decision above.";
  const notice = kind === "end" ? over : node?.error ?? (node?.reached < solution.rare[0] ? solution.rare[1] : "");
  Object.assign(byId("notice"), { hidden: !notice, textContent: notice });
  byId("picker").hidden = kind !== "card";
  byId("decision").hidden = !node?.actions;
  if (kind === "card") {
    const deck = [..."shdc"].flatMap((suit) => [...RANKS].reverse().map((rank) => rank + suit));
    const button = (card) => make("button", { disabled: board.includes(card), ariaLabel: card, onclick: () => take(index, card) }, playingCard(card));
    byId("picker").replaceChildren(make("h3", {}, `Pick the ${STREETS[board.length - 2].toLowerCase()}`), make("div", { className: "deck" }, deck.map(button)));
  } else if (node?.actions) drawDecision(node, handsOf(node, board), index);
}

function drawDecision(node, hands, index) {
  byId("who").replaceChildren(`${node.player} to act `, make("small", {}, node.summary));
  const modes = ["Strategy", "EV", "Equity", ...(node.bet ? ["Bluffs faced"] : []), "Opponent"];
  if (!modes.includes(mode)) mode = modes[0];
  const choose = (name) => () => { mode = name; drawDecision(node, hands, index); };
  byId("modes").replaceChildren(...modes.map((name) => make("button", { ariaPressed: String(name === mode), onclick: choose(name) }, name)));
  byId("totals").replaceChildren(...node.actions.map(({ name, label, colour, share }, action) => make(
    "button", { style: `background:${colour}`, onclick: () => take(index, name) },
    label, make("b", {}, percent(share)), `${(node.top * sum(hands, (hand) => hand.weight * hand.mix[action])).toFixed(1)} combos`,
  )));
  drawChart(node.bet);
  drawGrid(node, hands);
  drawExports(node, hands);
}

function drawChart(bet) {
  byId("chart").replaceChildren(...(bet ? [
    make("table", {},
      row("th", [`River bet of ${percent(bet.size, 0)} of the pot`, "Solver", "Bluffing chart"]),
      row("td", ["Bluffs among the bets", percent(bet.bluff_share), percent(bet.chart_bluff_share)]),
      row("td", ["Defence (call or raise)", percent(bet.defence), percent(bet.chart_defence)])),
    make("p", {}, "The chart assumes nuts or nothing, and no blockers. A bluff here is a hand that is behind the range it bets into."),
  ] : []));
}

function drawGrid(node, hands) {
  const cells = solution.names.map((name, cell) => hands.filter((hand) => hand.cell === cell));
  const mean = (members, value) => sum(members.filter((hand) => hand.weight), (hand) => hand.weight * value(hand)) / sum(members, (hand) => hand.weight);
  const key = { EV: "ev", Equity: "equity", "Bluffs faced": "bluffs" }[mode];
  const figures = cells.map((members) => mean(members, (hand) => hand[key]));
  const known = figures.filter(Number.isFinite), low = Math.min(...known), span = Math.max(...known) - low || 1;
  const point = (cell) => {
    pointed = cell;
    elements.forEach((element, other) => element.classList.toggle("shown", other === cell));
    drawCombos(node, cells[cell], solution.names[cell]);
  };
  const elements = cells.map((members, cell) => {
    let height = sum(members, (hand) => hand.weight) / members.length || 0, background, note = "";
    if (mode === "Opponent") [height, background] = [node.opponent[cell] / 1000, "#b26a1c"];
    else if (key) {
      note = height ? (key === "ev" ? chips(figures[cell]) : percent(figures[cell], 0)) : "";
      [height, background] = [Math.ceil(height), `hsl(${(140 * (figures[cell] - low)) / span || 0} 48% 36%)`];
    } else {
      let end = 0;
      const bands = node.actions.map(({ colour }, action) => `${colour} ${end}% ${(end += 100 * mean(members, (hand) => hand.mix[action]) || 0)}%`);
      background = `linear-gradient(90deg,${bands})`;
    }
    const element = make("button", { className: `cell${height > 0.002 ? " held" : ""}` },
      height > 0.002 && make("span", { className: "fill", style: `height:${100 * height}%;background:${background}` }),
      make("b", {}, solution.names[cell]), make("small", {}, note));
    element.dataset.hand = solution.names[cell];
    element.onpointerenter = () => pinned || point(cell);
    element.onclick = () => { pinned = !pinned || pointed !== cell; point(cell); };
    element.onfocus = () => pinned || point(cell);
    return element;
  });
  byId("cells").replaceChildren(...elements);
  point(cells[pointed]?.length ? pointed : Math.max(0, cells.findIndex((members) => members.some((hand) => hand.weight))));
}

function drawCombos(node, members, name) {
  if (!members.length) return byId("combos").replaceChildren(make("h3", {}, name), make("p", {}, `${node.player} cannot hold this hand.`));
  const titles = node.actions.map(({ label, colour }) => make("span", { style: `color:${colour}` }, shortened(label)));
  const rows = members.map((hand) => row("td", [
    [...hand.cards.map((card) => make("b", { className: `suit-${card[1]}` }, signed(card))), hand.locked && " locked"],
    (node.top * hand.weight).toFixed(2), percent(hand.equity, 0), ...(node.bet ? [percent(hand.bluffs, 0)] : []),
    ...hand.mix.map((share, action) => [
      percent(share, 0), make("small", { className: hand.evs[action] === Math.max(...hand.evs) ? "best" : "" }, chips(hand.evs[action])),
    ]),
  ], { className: hand.weight ? "" : "absent" }));
  byId("combos").replaceChildren(
    make("table", { className: titles.length > 3 ? "stacked" : "" }, row("th", [name, "Weight", "Equity", ...(node.bet ? ["Bluffs"] : []), ...titles]), rows),
    make("p", {}, `Each action has its frequency, then its EV in chips from here.${node.bet ? " Bluffs: their share of the bets that this hand does not block." : ""} Click a cell to hold it.`),
  );
}

function drawExports(node, hands) {
  const text = make("textarea", { hidden: true, readOnly: true, ariaLabel: "Range text" });
  const showRange = (action) => () => {
    const weights = hands.map((hand) => [hand.cards.join(""), Number((node.top * hand.weight * hand.mix[action]).toPrecision(3))]);
    const terms = weights.filter(([, weight]) => weight).map(([name, weight]) => (weight >= 1 ? name : `${name}:${weight}`));
    Object.assign(text, { hidden: false, value: terms.join(",") }).select();
  };
  const download = () => {
    const names = ["frequency", "ev"].flatMap((part) => node.actions.map(({ name }) => `${name}_${part}`));
    const numbers = (hand) => [node.top * hand.weight, hand.equity, hand.ev, ...hand.mix, ...hand.evs];
    const lines = hands.map((hand) => [hand.cards.join(""), ...numbers(hand).map((x) => (Number.isFinite(x) ? Number(x.toPrecision(6)) : ""))]);
    const csv = `${[["hand", "weight", "equity", "ev", ...names], ...lines].join("\n")}\n`;
    make("a", { href: `data:text/csv,${encodeURIComponent(csv)}`, download: "hands.csv" }).click();
  };
  const buttons = node.actions.map(({ label }, action) => make("button", { onclick: showRange(action) }, `${shortened(label)} range`));
  byId("exports").replaceChildren(make("button", { onclick: download }, "Download CSV"), ...buttons, text);
}

const fromAddress = () => go(location.hash.slice(1).split("-").filter(Boolean));
addEventListener("hashchange", fromAddress);
fromAddress();

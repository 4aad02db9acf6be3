"use strict";

// Users' labels reach the page only through textContent and Option, so they stay text.
const tables = JSON.parse(document.getElementById("tables").textContent);
const [choice, query, found, count, more, held] =
  ["choice", "query", "found", "count", "more", "held"].map((id) => document.getElementById(id));
const FIRST_ROWS = 15;
let limit = FIRST_ROWS;

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// A word must start a word of the level, so that "male" does not find "Female". A word that is a
// whole level, or a whole code in brackets, finds only that: "black" leaves out "non-Black".
function matcher(table, word) {
  const levels = table.keys.map((key) => key.levels.map(fold));
  const whole = (level) => level === word || level.endsWith(`(${word})`);
  const starts = (level) => ` ${level.replace(/[(\-/$]/g, " ")} ${level}`.includes(` ${word}`);
  const lone = word.length > 2 || query.value.trim().split(/\s+/).includes(word.toUpperCase());
  const test = lone && levels.some((each) => each.some(whole)) ? whole : starts;
  const hits = levels.map((each) => each.map(test));
  return (row) => hits.some((each, key) => each[row[key]]);
}

function addRow(parent, tag, texts, names) {
  const row = parent.insertRow();
  texts.forEach((text, index) => {
    const cell = row.appendChild(document.createElement(tag));
    cell.textContent = text;
    if (index >= names) cell.className = "number";
  });
}

function cellsOf(table, row) {
  const [mean, low, high, n, raw, extrapolated] = row.slice(table.keys.length);
  const write = (value, unit = table.points ? "" : "%") => {
    if (value === null) return "";
    return (table.points && value > 0 ? "+" : "") + value.toFixed(1).replace("-", "−") + unit;
  };
  return [
    ...table.keys.map((key, index) => key.levels[row[index]]),
    write(mean) + (extrapolated ? "*" : ""),
    low === high ? "" : `${write(low, "")} to ${write(high, "")}`,
    n === null ? "" : n.toLocaleString("en"),
    write(raw),
  ];
}

function show() {
  const table = tables[choice.selectedIndex];
  const tests = fold(query.value).split(/\s+/).filter(Boolean).map((word) => matcher(table, word));
  const rows = table.rows.filter((row) => tests.every((test) => test(row)));
  const shown = rows.slice(0, limit);
  const [head, body] = [found.tHead, found.tBodies[0]];
  head.replaceChildren();
  body.replaceChildren();
  const numbers = [table.points ? "Points" : "Estimate", "95% interval", "Asked", "Raw"];
  addRow(head, "th", [...table.keys.map((key) => key.name), ...numbers], table.keys.length);
  for (const row of shown) addRow(body, "td", cellsOf(table, row), table.keys.length);
  count.textContent = rows.length
    ? `Showing ${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}.`
    : "Nothing in this table matches.";
  more.hidden = shown.length === rows.length;
  held.hidden = !shown.some((row) => row.at(-1));
}

if (tables.length) {
  for (const table of tables) choice.add(new Option(table.title));
  choice.selectedIndex = Math.max(0, tables.findIndex((table) => table.byArea));
  for (const control of [choice, query]) {
    control.addEventListener("input", () => {
      limit = FIRST_ROWS;
      show();
    });
  }
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  show();
}

for (const image of document.images) {
  image.addEventListener("click", () => image.classList.toggle("enlarged"));
}

"use strict";
const [list, search, order, shown] = ["papers", "search", "order", "shown"].map(id => document.getElementById(id));
const boxes = [...document.querySelectorAll("#chart input")];
const fold = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const papers = [...list.children].map(node => ({ node, scores: JSON.parse(node.dataset.scores) }));
const marks = [...list.querySelectorAll("mark")].map(node => ({ node, looks: node.dataset.looks.split(" ") }));
const ticked = () => boxes.filter(box => box.checked).map(box => box.value);
const scoresOf = (paper, labels) => Object.keys(paper.scores)
  .filter(label => !labels.length || labels.includes(label)).map(label => paper.scores[label]);

function filter() {
  const labels = ticked(), terms = fold(search.value).split(/\s+/).filter(Boolean);
  let count = 0;
  for (const paper of papers) {
    const labelled = !labels.length || scoresOf(paper, labels).length > 0
      || (labels.includes("none") && !scoresOf(paper, []).length);
    const wanted = labelled && terms.every(term => (paper.text ??= fold(paper.node.textContent)).includes(term));
    if (paper.node.hidden === wanted) paper.node.hidden = !wanted;
    count += wanted;
  }
  shown.textContent = `${count.toLocaleString("en")} of ${papers.length.toLocaleString("en")} shown`;
}

// By the best score among the ticked labels. Papers with nothing marked come last either way, or a sure
// "not enough information" would bury the papers that bear on the claim.
function sort() {
  const labels = ticked(), sign = Number(order.value);
  const ranked = papers.map(paper => {
    const scores = scoresOf(paper, labels);
    const rank = scores.length ? sign * Math.max(...scores) + (paper.node.querySelector("mark") ? 0 : 2) : 4;
    return [sign && rank, paper.node];
  }).sort((one, other) => one[0] - other[0]);
  if (ranked.every(([, node], index) => node === list.children[index])) return;
  list.textContent = "";
  for (const [, node] of ranked) list.append(node);
}

// Only the ticked labels stay marked, which also brings out one that lay under another.
function remark() {
  const labels = ticked();
  for (const { node, looks } of marks) {
    const left = looks.filter(look => !labels.length || labels.includes(look));
    node.className = left.length ? `look-${left[0] % 10}` : "off";
    node.dataset.looks = left.join(" ");
  }
}

const update = () => { remark(); filter(); sort(); };
search.addEventListener("input", filter);
order.addEventListener("change", sort);
for (const box of boxes) box.addEventListener("change", update);
document.getElementById("controls").hidden = false;
window.addEventListener("pageshow", update); // Going back restores the controls without a change event.

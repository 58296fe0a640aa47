// Trees: many short-lived ones beside one that stays.

/** @typedef {{left: Node | null, right: Node | null}} Node */

/** @param {number} depth @returns {Node} */
function grow(depth) {
  return depth === 0 ? { left: null, right: null } : { left: grow(depth - 1), right: grow(depth - 1) };
}

/** @param {Node} node @returns {number} */
function nodeCount({ left, right }) {
  return left === null || right === null ? 1 : 1 + nodeCount(left) + nodeCount(right);
}

const deepest = Number(process.argv[2]);
const kept = grow(deepest);
for (let depth = 4; depth <= deepest; depth += 4) {
  const trees = 2 ** (deepest - depth + 4);
  let nodes = 0;
  for (let tree = 0; tree < trees; tree++) nodes += nodeCount(grow(depth));
  console.log(`${trees} trees of depth ${depth} have ${nodes} nodes`);
}
console.log(`the kept tree has ${nodeCount(kept)} nodes`);

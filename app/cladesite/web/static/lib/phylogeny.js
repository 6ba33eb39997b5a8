// Walking a tree that arrives as a list of `{ name, parent }`, parents first.

/** The nodes in drawing order, each with its `depth`, its `children` and the node `above` it. */
export function depthFirst(listed) {
  const byName = new Map();
  const waiting = [];
  for (const entry of listed) {
    const above = byName.get(entry.parent);
    const node = { ...entry, above, depth: above ? above.depth + 1 : 0, children: [] };
    byName.set(node.name, node);
    (above?.children ?? waiting).push(node);
  }
  const ordered = [];
  waiting.reverse();
  while (waiting.length) {
    ordered.push(waiting.pop());
    waiting.push(...ordered.at(-1).children.toReversed());
  }
  return ordered;
}

/** The wanted nodes and the clades above them, out of what `depthFirst` gave. */
export function withAncestors(nodes, isWanted) {
  const kept = new Set();
  for (const node of nodes.toReversed()) if (isWanted(node) || kept.has(node)) kept.add(node).add(node.above);
  return nodes.filter((node) => kept.has(node));
}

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
    waiting.push(...[...ordered.at(-1).children].reverse());
  }
  return ordered;
}

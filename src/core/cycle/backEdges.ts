export interface Edge {
  goal: string;
  other: string;
}

/** Edges without which the graph has no cycle. Each one closes a cycle, and the same order gives the same answer. */
export function backEdges(edges: readonly Edge[]): Edge[] {
  const out = new Map<string, Edge[]>();
  for (const edge of edges) {
    if (!out.has(edge.goal)) out.set(edge.goal, []);
    out.get(edge.goal)!.push(edge);
  }
  const [entered, onPath] = [new Set<string>(), new Set<string>()];
  const closing: Edge[] = [];
  // The path is kept here, since a chain of dependencies can be deeper than the call stack.
  const path: string[] = [];
  const enter = (goal: string): void => {
    if (entered.has(goal)) return;
    entered.add(goal);
    onPath.add(goal);
    path.push(goal);
  };
  for (const root of out.keys()) {
    for (enter(root); path.length > 0;) {
      const edge = out.get(path.at(-1)!)?.pop();
      if (!edge) onPath.delete(path.pop()!);
      else if (onPath.has(edge.other)) closing.push(edge);
      else enter(edge.other);
    }
  }
  return closing;
}

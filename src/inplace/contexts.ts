import { digest } from '../tools/files.js';

/** For each source, the project's own sources that it imports directly. */
export type Graph = ReadonlyMap<string, readonly string[]>;

/** What Lean's verdict on a file depends on. A goal's context is `importsKey` and the file's text up to the goal's end. */
export interface FileContext {
  /** 0 for a file that imports nothing from the project, else one more than its deepest import. */
  depth: number;
  /** A hash of the configuration and the text of everything that the file imports. */
  importsKey: string;
  /** A hash of `importsKey` and the file's own text. */
  key: string;
}

/** These files and all that they import, each after its imports. A cycle is cut where it closes. */
export function withImports(graph: Graph, files: Iterable<string>): string[] {
  const order: string[] = [];
  const seen = new Set<string>();
  // An explicit stack, since a chain of imports can be longer than the call stack is deep.
  const stack = [...files].reverse().map((file) => ({ file, visited: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.visited) order.push(top.file);
    else if (!seen.has(top.file)) {
      seen.add(top.file);
      stack.push({ file: top.file, visited: true });
      for (const file of graph.get(top.file) ?? []) stack.push({ file, visited: false });
    }
  }
  return order;
}

export function fileContexts(
  graph: Graph,
  configuration: string,
  hashOf: (file: string) => string,
): Map<string, FileContext> {
  const found = new Map<string, FileContext>();
  for (const file of withImports(graph, graph.keys())) {
    const imports = (graph.get(file) ?? []).map((path) => found.get(path) ?? { depth: 0, key: hashOf(path) });
    const importsKey = digest([configuration, ...imports.map(({ key }) => key)]);
    const depth = imports.reduce((deepest, imported) => Math.max(deepest, imported.depth + 1), 0);
    found.set(file, { depth, importsKey, key: digest([importsKey, file, hashOf(file)]) });
  }
  return found;
}

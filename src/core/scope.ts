/** Whether a path from the project's root is the named file, or in the named folder. An empty scope is all of it. */
export function isInScope(scope: string, path: string): boolean {
  return scope === '' || path === scope || path.startsWith(`${scope}/`);
}

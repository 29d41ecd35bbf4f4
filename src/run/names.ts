import { goalViews, declarationName, type GoalView } from '../board/goals/overview.js';
import { UsageError } from '../core/errors.js';
import type { Project } from '../project/project.js';

/** The names of sub-lemmas that are in none of the user's files, and so have no place on the board. */
async function unplacedNames({ layout }: Project, ids: string[]): Promise<Map<string, string | undefined>> {
  const described = ids.length > 0 ? await layout.describe(ids) : [];
  return new Map(Array.from(described, ([id, { declaration }]) => [id, declaration]));
}

/** Every goal in scope, each with its declaration's name where it has one. */
export async function namedGoals(project: Project): Promise<GoalView[]> {
  const goals = await goalViews(project.board, project.scope);
  const unplaced = goals.filter((goal) => goal.declaration === null).map((goal) => goal.id);
  const names = await unplacedNames(project, unplaced);
  for (const goal of goals) goal.declaration ??= names.get(goal.id) ?? null;
  return goals;
}

/** What to call a goal in front of a person. A queue's ids are chosen by people, and a project's are not. */
export async function labelOf(project: Project, id: string): Promise<string> {
  if (project.isQueue) return id;
  return (await declarationName(project.board, id)) ?? (await unplacedNames(project, [id])).get(id) ?? id;
}

/** The ids of the goals that have this id, or else whose declaration this name may mean. */
export function goalsCalled(goals: GoalView[], name: string): string[] {
  if (goals.some((goal) => goal.id === name)) return [name];
  return meantBy(name, goals, (goal) => goal.declaration ?? goal.id).map((goal) => goal.id);
}

/** The items that a typed name may mean: those of that full name, or else each that ends so. `«»` and `_root_` are optional. */
export function meantBy<T>(typed: string, items: T[], nameOf: (item: T) => string): T[] {
  const unquoted = typed.replace(/[«»]/g, '');
  const fullName = (item: T): string => `._root_.${nameOf(item).replace(/[«»]|^_root_\./g, '')}`;
  const exact = items.filter((item) => fullName(item) === `._root_.${unquoted}`);
  return exact.length > 0 ? exact : items.filter((item) => fullName(item).endsWith(`.${unquoted}`));
}

/** The goal that a person means by an id or a declaration's name. */
export async function resolveGoal(project: Project, name: string): Promise<string> {
  const [goal, ...others] = goalsCalled(await namedGoals(project), name);
  if (goal === undefined) throw new UsageError(`There is no goal "${name}". \`unsorry status --json\` lists them.`);
  if (others.length === 0) return goal;
  throw new UsageError(
    `Several goals are called "${name}". Give one of these ids: ${[goal, ...others].slice(0, 10).join(', ')}.`,
  );
}

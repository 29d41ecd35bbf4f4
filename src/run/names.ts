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
  const unplaced = goals.filter((goal) => goal.declaration === null);
  const names = await unplacedNames(
    project,
    unplaced.map((goal) => goal.id),
  );
  for (const goal of unplaced) goal.declaration = names.get(goal.id) ?? null;
  return goals;
}

/** What to call a goal in front of a person. A queue's ids are chosen by people, and a project's are not. */
export async function labelOf(project: Project, id: string): Promise<string> {
  if (project.isQueue) return id;
  return (await declarationName(project.board, id)) ?? (await unplacedNames(project, [id])).get(id) ?? id;
}

/** The ids of the goals that have this id or declaration name, or else a name that ends in it. */
export function goalsCalled(goals: GoalView[], name: string): string[] {
  const tests: ((goal: GoalView) => boolean | undefined)[] = [
    (goal) => goal.id === name,
    (goal) => goal.declaration === name || goal.declaration?.replace(/[«»]/g, '') === name,
    (goal) => goal.declaration?.endsWith(`.${name}`),
  ];
  return (tests.map((test) => goals.filter(test)).find((found) => found.length > 0) ?? []).map((goal) => goal.id);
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

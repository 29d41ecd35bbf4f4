import type { Board } from '../board/schema.js';

/** One step of a prover on a goal. */
export interface Attempt {
  at: number;
  /** Such as `tactics, high`. */
  step: string;
  failed?: boolean;
  lesson?: string | undefined;
}

/** Each goal's steps, oldest first, as far back as the board keeps events. */
export async function attemptsByGoal(board: Board): Promise<Map<string, Attempt[]>> {
  const events = await board
    .selectFrom('events')
    .select(['goal', 'at', 'type', 'detail'])
    .where('type', 'in', ['step:started', 'step:failed'])
    .orderBy('id')
    .$narrowType<{ goal: string }>()
    .execute();
  const byGoal = new Map<string, Attempt[]>();
  for (const { goal, at, type, detail } of events) {
    if (!byGoal.has(goal)) byGoal.set(goal, []);
    const attempts = byGoal.get(goal)!;
    const { step, lesson } = JSON.parse(detail) as Attempt;
    const last = attempts.at(-1);
    if (type === 'step:started') attempts.push({ at, step });
    else if (last && !last.failed) Object.assign(last, { failed: true, lesson });
  }
  return byGoal;
}

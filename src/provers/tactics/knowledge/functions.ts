import { said, type Lab } from '../search/lab.js';
import { SHOW_GOALS } from '../search/site.js';
import { readGoals, type Local } from '../term/goal.js';
import { mentions, namesIn, sides, type Term } from '../term/term.js';

/** A definition that can be unfolded, as its defining equation shows it. */
export interface Unfoldable {
  /** As Lean prints it here. */
  name: string;
  /** It belongs to the user's project. */
  own: boolean;
  parameters: Local[];
  /** The function applied to its parameters. */
  call: Term;
  body: Term;
  result: Term;
  /** The constants in its body. */
  uses: string[];
  recursive: boolean;
  /** Its equations apply to any call, so `simp` would unfold it for ever. */
  loops: boolean;
}

const MARK = '#function';

/** Whether a name, as Lean prints it inside namespaces, is this full name. */
export function denotes(printed: string, full: string): boolean {
  return full === printed || full.endsWith(`.${printed}`);
}

/** Asks Lean about some constants in one check, and leaves out those that have no defining equation. */
export async function describe(lab: Lab, names: string[]): Promise<Unfoldable[]> {
  // Transitivity leaves a goal whose target is the type of the two sides.
  const queries = names.map(
    (name) =>
      `example : type_of% @${name}.eq_def := by\n  intros\n  trace "${MARK} ${name}"\n  ${SHOW_GOALS}\n` +
      `  apply Eq.trans\n  ${SHOW_GOALS}\n  all_goals sorry\n`,
  );
  const messages = said(await lab.ask(queries.join('\n'), 5), 'information');
  return names.flatMap((name) => {
    const at = messages.indexOf(`${MARK} ${name}`);
    const [goal] = at < 0 ? [] : readGoals(messages[at + 1] ?? '');
    const [call, body] = (goal && sides(goal.target, '=')) ?? [];
    const result = readGoals(messages[at + 2] ?? '').at(-1)?.target;
    if (!goal || !call || !body || !result) return [];
    const definition = lab.piece.target.definitions.find((own) => denotes(name, own.name));
    const recursive = Boolean(definition?.recursive) || mentions(body, call.head);
    const uses = [...new Set(namesIn(body))].filter((used) => !goal.locals.some((local) => local.name === used));
    const [, scrutinees = ''] = /^match ([^|]*?) with/.exec(body.head) ?? [];
    const byPattern = scrutinees.split(', ').some((part) => goal.locals.some((local) => local.name === part));
    const loops = recursive && !byPattern;
    return { name, own: Boolean(definition), parameters: goal.locals, call, body, result, uses, recursive, loops };
  });
}

import { lastPart } from '../../../core/leanText/names.js';
import { messagesOf, type SearchSession } from '../search/session.js';
import { SHOW_GOALS } from '../search/site.js';
import { readGoals, type Local } from '../term/goal.js';
import { parse } from '../term/parse.js';
import { print } from '../term/print.js';
import { mentions, namesIn, sides, type Term } from '../term/term.js';

/** A definition that can be unfolded, as its defining equation shows it. */
export interface FunctionDefinition {
  /** As Lean prints it here. */
  name: string;
  parameters: Local[];
  /** The function applied to its parameters. */
  call: Term;
  body: Term;
  result: Term;
  /** The constants in its body. */
  uses: string[];
  recursive: boolean;
  reducible: boolean;
  /** The places of the arguments that it takes apart first. */
  matched: number[];
  /** Its equations apply to any call, so `simp` would unfold it for ever. */
  loops: boolean;
}

const MARK = '#function';

/** Whether a name, as Lean prints it inside namespaces, is this full name. */
export function denotes(printed: string, full: string): boolean {
  return full === printed || full.endsWith(`.${printed}`);
}

/** What the first `match` in a body looks into, leaving out the values that every arm only names. */
function scrutinised(body: string): string[] {
  const [, listed = '', arms = ''] = /match ([^|]*?) with (.*)/.exec(body) ?? [];
  const parts = listed.split(', ');
  const rows = [...arms.matchAll(/\| ([^|]*?) =>/g)]
    .map((arm) => parse(`[${arm[1]}]`).args)
    .filter((row) => row.length === parts.length);
  return parts.filter(
    (_, at) => rows.length === 0 || rows.some((row) => row[at]!.form !== 'name' || row[at]!.head.includes('.')),
  );
}

/** Asks Lean about some constants in one check, and leaves out those that have no defining equation. */
export async function describe(
  session: SearchSession,
  names: string[],
  mutual: Set<string>,
): Promise<FunctionDefinition[]> {
  // Transitivity leaves a goal whose target is the type of the two sides.
  const queries = names.map(
    (name) =>
      `example : type_of% @${name}.eq_def := by\n  intros\n  trace "${MARK} ${name}"\n  ${SHOW_GOALS}\n` +
      `  apply Eq.trans\n  ${SHOW_GOALS}\n  all_goals sorry\n`,
  );
  const messages = messagesOf(await session.ask(queries.join('\n'), 5), 'information').map((message) =>
    message.replaceAll('_root_.', ''),
  );
  return names.flatMap((name) => {
    const at = messages.indexOf(`${MARK} ${name}`);
    const [goal] = at < 0 ? [] : readGoals(messages[at + 1] ?? '');
    const [call, body] = (goal && sides(goal.target, '=')) ?? [];
    const result = readGoals(messages[at + 2] ?? '').at(-1)?.target;
    if (!goal || !call || !body || !result) return [];
    const definition = session.piece.target.definitions.find((own) => denotes(name, own.name));
    const recursive = Boolean(definition?.recursive) || mentions(body, call.head) || mutual.has(lastPart(name));
    const uses = [...new Set(namesIn(body))].filter((used) => !goal.locals.some((local) => local.name === used));
    const reducible = /@\[[^\]]*\breducible|\babbrev /.test(definition?.text.split(':=')[0] ?? '') && !recursive;
    const counted = /^if (\w+) = 0 then/.exec(print(body))?.slice(1) ?? [];
    const matched = [...scrutinised(print(body)), ...counted].flatMap((part) =>
      call.args.flatMap(({ head }, place) => (head === part ? place : [])),
    );
    const loops = recursive && !(body.head.startsWith('match') && matched.length > 0);
    return { name, parameters: goal.locals, call, body, result, uses, recursive, reducible, matched, loops };
  });
}

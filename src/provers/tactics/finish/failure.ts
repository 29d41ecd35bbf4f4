import type { Failure } from '../../prover.js';
import type { DeclarationSearch } from '../declarationSearch.js';
import { messagesOf } from '../search/session.js';
import type { Node } from '../search/node.js';
import { tailOf } from '../search/site.js';
import { scriptFor } from './layout.js';
import { bestTry } from './partial.js';

const UNSOLVED = 'unsolved goals\n';
const TACTIC_NAME = /^(?!assumption|with_reducible|have|obtain|refine|rfl)[\w?]+/;

function triedOn(node: Node): string {
  const closers = [...new Set(node.tried.flatMap((tactic) => TACTIC_NAME.exec(tactic)?.[0] ?? []))].join(', ');
  const path = node.history.map(({ tactic }) => tactic.split('\n')[0]!.replace(/ \[.*| generalizing.*/, '')).join(', ');
  return path ? `${path}, then ${closers}` : closers;
}

/**
 * Runs the best try once more with its open goals left open, so that Lean prints them as a user would see them. Unless
 * it is wanted `whole`, the goals that it solves are not proved again.
 */
export async function failureOf(
  declaration: DeclarationSearch,
  refusal: string | undefined,
  whole: boolean,
): Promise<Failure> {
  const stuck: Node[] = [];
  const proof = declaration.assemble(({ root }) => {
    const tree = bestTry(root, (node) => (stuck.push(node), 'skip'), whole ? undefined : 'sorry');
    return scriptFor(root.goal, tree, 'plain');
  });
  const diagnostics = await declaration.session.ask(tailOf(declaration.session, proof), 1.5);
  const errors = messagesOf(diagnostics, 'error');
  const goals = errors
    .filter((error) => error.startsWith(UNSOLVED))
    .flatMap((error) => error.slice(UNSOLVED.length).split('\n\n'));
  const known =
    stuck.length > 0
      ? stuck.map(({ goal }) => goal.key)
      : declaration.session.piece.target.holes.flatMap((hole) => hole.goals);
  return {
    tried: stuck[0] ? triedOn(stuck[0]) : 'tactic search',
    error: refusal ?? errors[0] ?? 'unsolved goals',
    goals: goals.length > 0 ? goals : known,
    candidate: { proof, diagnostics: diagnostics.filter(({ severity }) => severity !== 'information') },
  };
}

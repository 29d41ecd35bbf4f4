import type { Local } from '../term/goal.js';
import { readGoal, readTerm } from '../term/read.js';
import { armsOf, namesIn, sides, subterms, valueOf, type Term } from '../term/term.js';
import type { Value } from './requests.js';

/** A definition that can be unfolded, as its defining equation shows it. */
export interface FunctionDefinition {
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

/** What the first `match` in a body looks into, less the values that every arm only names, and a test for zero. */
function discriminants(body: Term): Term[] {
  const [counted, zero] = (body.head.startsWith('if ') && sides(body.args[0]!, '=')) || [];
  const match = subterms(body).find(({ form }) => form === 'match');
  const arms = match ? armsOf(match) : [];
  return [
    ...(match?.args.slice(0, -arms.length) ?? []).filter((_, at) =>
      arms.some(({ patterns, names }) => !names.includes(patterns[at]!.head)),
    ),
    ...(counted && valueOf(zero!) === 0n ? [counted] : []),
  ];
}

export function readDefinition(name: string, answer: Value<'definitions'>[number]): FunctionDefinition | undefined {
  if (!answer) return undefined;
  const { recursive, reducible } = answer;
  const { locals: parameters, target } = readGoal(answer.equation);
  const [call, body] = target.args as [Term, Term];
  const names = parameters.map((local) => local.name);
  const uses = [...new Set(namesIn(body))].filter((used) => !names.includes(used));
  const matched = discriminants(body).flatMap((part) =>
    call.args.flatMap(({ head }, place) => (part.form === 'name' && head === part.head ? place : [])),
  );
  const loops = recursive && !(body.form === 'match' && matched.length > 0);
  const result = readTerm(answer.result, names);
  return { name, parameters, call, body, result, uses, recursive, reducible: reducible && !recursive, matched, loops };
}

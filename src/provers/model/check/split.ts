import { statementOf, commandsOf, THEOREMS } from '../../../core/leanText/commands.js';
import {
  decided,
  lemmaText,
  SPLIT_SIZE,
  type Lemma,
  type Proof,
  type Split,
  type SplitRequest,
} from '../../../core/goal/proof.js';
import { proofEdits } from '../../../core/leanText/render.js';
import { applyEdits } from '../../../core/leanText/text.js';
import { hasHole, spelling, tokenize } from '../../../core/leanText/tokens.js';
import { renamed } from '../reply/helpers.js';
import type { ReplyCheck } from './replyCheck.js';
import { isSalvageable, type ReplyOutcome } from './candidates.js';
import { sketchOf, type Sketch } from './salvage.js';

export type SplitOrProof = { kind: 'split'; split: Split } | Extract<ReplyOutcome, { kind: 'proved' }>;

function asLemma(helper: string): Lemma | undefined {
  const [command] = commandsOf(helper);
  if (!command?.name || !THEOREMS.has(command.keyword) || !hasHole(helper)) return undefined;
  const { name, tokens } = command;
  return {
    name,
    statement: statementOf(helper, command.tokens)
      .slice(tokens[1]!.end - tokens[0]!.start)
      .trim(),
  };
}

/** A sketch's unproved helpers are lemmas as they are stated, and each hole of its own proof becomes one. */
async function splitOfSketch(check: ReplyCheck, sketch: Sketch): Promise<Split | undefined> {
  let { proof }: { proof: Proof | undefined } = sketch;
  const steps: Lemma[] = [];
  if (proof.fills.some(hasHole)) {
    const target = sketch.open.at(-1)!;
    let count = 0;
    const lifted = await check.liftHoles(sketch.file, target, () => `${check.parsed.prefix}step${++count}`);
    if (!lifted) return undefined;
    steps.push(...lifted.flatMap(({ lemmas }) => lemmas));
    const edits = proofEdits(sketch.file.text, target, { helpers: [], fills: lifted.map(({ fill }) => fill) });
    proof = check.reread(applyEdits(sketch.file.text, edits));
  }
  if (!proof) return undefined;
  const lemmas = [...proof.helpers.flatMap((helper) => asLemma(helper) ?? []), ...steps];
  return { lemmas, proof: { ...proof, helpers: proof.helpers.filter((helper) => !asLemma(helper)) } };
}

/** For each lemma, its proved text if the tactics prover closes it. Gives nothing at all if it refutes one. */
async function tryLemmas(check: ReplyCheck, { lemmas, proof }: Split): Promise<(string[] | undefined)[] | undefined> {
  if (check.secondsLeft === 0) return lemmas.map(() => undefined);
  const stated = await sketchOf(check, { ...proof, helpers: [...lemmas.map(lemmaText), ...proof.helpers] });
  if (stated?.open.length !== lemmas.length) return undefined;
  const proved: (string[] | undefined)[] = [];
  for (const [index, target] of stated.open.entries()) {
    const outcome = await check.withTactics(stated.file, target, lemmas.length - index);
    if (outcome.kind === 'refuted') return undefined;
    if (outcome.kind !== 'proved') {
      proved.push(undefined);
      continue;
    }
    const edits = proofEdits(stated.file.text, target, { ...outcome.proof, helpers: [] });
    const declaration = applyEdits(stated.file.text.slice(0, target.span.end), edits).slice(target.span.start);
    proved.push([...outcome.proof.helpers, declaration]);
  }
  return proved;
}

function withFinalNames({ lemmas, proof }: Split, request: SplitRequest): Split {
  const names = new Map(lemmas.map(({ name }, index) => [name, request.nameFor(index)]));
  const rename = (text: string): string => renamed(text, names);
  return {
    lemmas: lemmas.map(({ name, statement }) => ({ name: names.get(name)!, statement: rename(statement) })),
    proof: { helpers: proof.helpers.map(rename), fills: proof.fills.map(rename) },
  };
}

function statementsOf({ lemmas }: Split): string {
  return JSON.stringify(lemmas.map(({ statement }) => spelling(tokenize(statement))).sort());
}

/** The checked split that a sketch gives, or the whole proof if the tactics prover closes all its holes. */
export async function splitFrom(
  check: ReplyCheck,
  candidate: Proof,
  request: SplitRequest,
): Promise<SplitOrProof | undefined> {
  const first = await check.withGate(candidate);
  if (first.verdict.kind === 'accepted') return { kind: 'proved', proof: first.proof, verdict: first.verdict };
  const sketch = isSalvageable(first) ? await sketchOf(check, first.proof, first.verdict) : undefined;
  const whole = sketch && (await splitOfSketch(check, sketch));
  const proved = whole && (await tryLemmas(check, whole));
  if (!whole || !proved) return undefined;

  // A split has at least two lemmas, so if only one is open, a proved one is left open too.
  if (proved.filter((texts) => !texts).length === 1) proved[proved.findIndex(Boolean)] = undefined;
  const lemmas = whole.lemmas.filter((_, index) => !proved[index]);
  const proof = { ...whole.proof, helpers: [...proved.flatMap((texts) => texts ?? []), ...whole.proof.helpers] };
  if (lemmas.length === 0) {
    const last = await check.withGate(proof);
    return last.verdict.kind === 'accepted' ? { kind: 'proved', proof: last.proof, verdict: last.verdict } : undefined;
  }
  if (lemmas.length < SPLIT_SIZE.min || lemmas.length > SPLIT_SIZE.max) return undefined;
  const split = withFinalNames({ lemmas, proof }, request);
  if (request.earlier.some((earlier) => statementsOf(earlier) === statementsOf(split))) return undefined;
  const verdict = decided(await check.gate.split(check.piece, split, check.assignment.signal));
  return verdict.kind === 'accepted' ? { kind: 'split', split } : undefined;
}

import { onlyFill, type HoleResult } from '../../core/goal/holeResult.js';
import { decided, type Verdict } from '../../core/goal/proof.js';
import { parseHeader } from '../../core/leanText/header.js';
import { renderThrough } from '../../core/leanText/render.js';
import type { Checker } from '../../lean/checker/index.js';
import type { Gate } from '../../lean/gate.js';
import { BARRED, isBarred } from '../polish/index.js';
import type { Assignment } from '../prover.js';
import type { DeclarationSearch } from './declarationSearch.js';
import type { ProofSite } from './search/site.js';
import { introduce } from './term/goal.js';

const MACHINE_TYPES = /^(?:BitVec|U?Int(?:8|16|32|64))$/;
const DEADLINE_MS = 60_000;
const TACTIC = 'bv_decide';
const IMPORT = 'import Std.Tactic.BVDecide';

function areAboutBits(sites: ProofSite[]): boolean {
  const hasBits = ({ goal }: ProofSite): boolean =>
    introduce(goal).locals.some(({ type }) => MACHINE_TYPES.test(type.head));
  return sites.length > 0 && sites.every(hasBits);
}

/** What to tell the author if `bv_decide` closes what is left. `refusal` is the gate's, where it was asked. */
function adviceFor({ piece }: Assignment, refusal: string | undefined): string {
  if (refusal?.includes(IMPORT)) return `\`${TACTIC}\` closes it once you add \`${IMPORT}\` to this file.`;
  if (refusal !== undefined) return `\`${TACTIC}\` closes it, but that proof was not kept. ${refusal}`;
  const written = piece.forbidsWarnings ? 'is not written' : 'is used only with --allow-native';
  return `\`${TACTIC}\` closes it, with \`${IMPORT}\`. That proof trusts native code, so it ${written}.`;
}

/** Whether `bv_decide` would close all that the search has left, if the file imported it. */
async function wouldClose(checker: Checker, declaration: DeclarationSearch, signal: AbortSignal): Promise<boolean> {
  const { file, target } = declaration.session.piece;
  const proved = renderThrough(
    file.text,
    target,
    declaration.assemble(() => TACTIC),
  );
  const { end } = parseHeader(proved);
  const text = `${proved.slice(0, end)}\n${IMPORT}\n${proved.slice(end)}`;
  for await (const { severity } of checker.messages({ ...file, text }, DEADLINE_MS, signal))
    if (severity === 'error') return false;
  return true;
}

/** The fills by `bv_decide` that the gate takes, where native code is allowed, and why it refused one. */
export async function bitBlast(
  declaration: DeclarationSearch,
  gate: Gate,
  { piece, barred, signal }: Assignment,
): Promise<{ results: HoleResult[]; refusal?: string | undefined }> {
  const results: HoleResult[] = [];
  let refusal: string | undefined;
  for (const hole of piece.allowsNative ? declaration.openHoles : []) {
    if (!areAboutBits(declaration.unsolvedAt(hole))) continue;
    const fill = { script: TACTIC, helpers: [] };
    const verdict: Verdict = isBarred(barred, { helpers: [], fills: [TACTIC] })
      ? BARRED
      : decided(await gate.fills(piece, onlyFill(piece.target.holes, hole, fill), signal));
    if (verdict.kind === 'accepted') results.push({ hole, kind: 'proved', fill, restsOn: verdict.restsOn });
    else refusal ??= verdict.reason;
  }
  return { results, refusal };
}

/** Says so if `bv_decide` closes all that the search has left, since the author may want that proof. */
export async function bitBlastingAdvice(
  checker: Checker,
  declaration: DeclarationSearch,
  assignment: Assignment,
  refusal: string | undefined,
): Promise<string | undefined> {
  const closes = areAboutBits(declaration.unsolved) && (await wouldClose(checker, declaration, assignment.signal));
  return closes ? adviceFor(assignment, refusal) : undefined;
}

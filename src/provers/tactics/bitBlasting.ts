import { parseHeader } from '../../core/leanText/header.js';
import { renderThrough } from '../../core/leanText/render.js';
import type { Checker } from '../../lean/checker/index.js';
import type { DeclarationSearch } from './declarationSearch.js';
import { introduce } from './term/goal.js';

const MACHINE_TYPES = /^(?:BitVec|U?Int(?:8|16|32|64))$/;
const DEADLINE_MS = 60_000;
const ADVICE =
  '`bv_decide` closes it, with `import Std.Tactic.BVDecide`. That proof trusts native code, so it is not written.';

/** Says so if `bv_decide` closes all that the search has left. The gate would refuse it, but the author may want it. */
export async function bitBlastingAdvice(
  checker: Checker,
  declaration: DeclarationSearch,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { unsolved, session } = declaration;
  const isAboutBits = unsolved.every(({ goal }) =>
    introduce(goal).locals.some(({ type }) => MACHINE_TYPES.test(type.head)),
  );
  if (unsolved.length === 0 || !isAboutBits) return undefined;
  const { file, target } = session.piece;
  const proved = renderThrough(
    file.text,
    target,
    declaration.assemble(() => 'intros; bv_decide'),
  );
  const { end } = parseHeader(proved);
  const text = `${proved.slice(0, end)}\nimport Std.Tactic.BVDecide\n${proved.slice(end)}`;
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]);
  for await (const { severity } of checker.messages({ ...file, text }, deadline))
    if (severity === 'error') return undefined;
  return ADVICE;
}

import { commandsOf, isDeclaration, type Command } from '../../../core/leanText/commands.js';
import { lastPart } from '../../../core/leanText/names.js';
import { bodyIndex } from '../../../core/leanText/statement.js';
import { spelling } from '../../../core/leanText/tokens.js';
import type { Workpiece } from '../../../core/goal/workpiece.js';
import { skeletonOf, type Skeleton } from './align.js';

/** The goal and its file, cut up once for all the replies to it. */
export interface Posed {
  piece: Workpiece;
  commands: Command[];
  own: Command;
  /** The declaration from its keyword, and from its body. */
  whole: Skeleton;
  body: Skeleton;
  /** The declaration's one hole is its whole proof. */
  isBare: boolean;
  /** The names that are declared before the goal, in its file or its imports. */
  earlier: string[];
  /** The spelling of the file's other declarations and of its `open` and `set_option` lines. */
  restated: Set<string>;
  /** The start of every helper's name, which keeps it apart from other goals' helpers. */
  prefix: string;
}

/** An `open` or a `set_option` that stands alone. */
export function isSetting({ keyword }: Command): boolean {
  return keyword === 'open' || keyword === 'set_option';
}

export function pose(piece: Workpiece, goal: string): Posed {
  const { file, target, premises } = piece;
  const commands = commandsOf(file.text);
  const at = target.holes[0]!.start;
  const own = commands.findLast((command) => command.start <= at)!;
  const tokens = own.tokens.filter((token) => token.start < target.span.end);
  const body = skeletonOf(tokens.slice(Math.max(0, bodyIndex(tokens))), target.holes);
  const others = commands.filter((command) => command !== own);
  const stem = own.name && !own.name.includes('«') ? lastPart(own.name) : `goal_${goal.replaceAll('-', '_')}`;
  return {
    piece,
    commands,
    own,
    whole: skeletonOf(tokens.slice(1), target.holes),
    body,
    isBare: body.runs.map(spelling).join('_') === ':=_',
    earlier: [
      ...others.flatMap((command) => (command.start < at && command.name) || []),
      ...[...target.definitions, ...premises].map(({ name }) => name),
    ],
    restated: new Set(
      others
        .filter((command) => isDeclaration(command) || isSetting(command))
        .map((command) => spelling(command.tokens)),
    ),
    prefix: `${stem}_`,
  };
}

import { SLOT } from './term.js';

export interface Infix {
  level: number;
  /** The least level of each operand. */
  left: number;
  right: number;
}

export const ARGUMENT = 1024;
export const APPLICATION = 1023;
export const RELATIONS = '= ≠ < > ≤ ≥ ∣ ∈ ∉ ⊆ ⊂ ≍'.split(' ');
export const ORDERS = ['≤', '<', '≥', '>'];
export const CONNECTIVES = ['∧', '∨', '→', '↔', '¬'];

type Group = [level: number, associates: 'left' | 'right' | 'neither', symbols: Record<string, string>];

/** The notation that every Lean file has, by the constants that it stands for. */
const GROUPS: Group[] = [
  [20, 'neither', { Iff: '↔' }],
  [25, 'right', { '→': '→' }],
  [30, 'right', { Or: '∨', Sum: '⊕' }],
  [30, 'left', { 'Bool.or': '||' }],
  [33, 'left', { 'Bool.xor': '^^' }],
  [35, 'right', { And: '∧', Prod: '×' }],
  [35, 'left', { 'Bool.and': '&&' }],
  [50, 'neither', { Eq: '=', Ne: '≠', 'LT.lt': '<', 'GT.gt': '>', 'LE.le': '≤', 'GE.ge': '≥', 'Dvd.dvd': '∣' }],
  [50, 'neither', { '∈': '∈', '∉': '∉', 'HasSubset.Subset': '⊆', 'HasSSubset.SSubset': '⊂', HEq: '≍' }],
  [50, 'neither', { 'BEq.beq': '==', bne: '!=' }],
  [55, 'left', { 'HOr.hOr': '|||', 'Bind.bind': '>>=' }],
  [58, 'left', { 'HXor.hXor': '^^^' }],
  [60, 'left', { 'HAnd.hAnd': '&&&' }],
  [65, 'left', { 'HAdd.hAdd': '+', 'HSub.hSub': '-', 'HAppend.hAppend': '++', 'Union.union': '∪' }],
  [67, 'right', { 'List.cons': '::' }],
  [70, 'left', { 'HMul.hMul': '*', 'HDiv.hDiv': '/', 'HMod.hMod': '%', 'Inter.inter': '∩' }],
  [75, 'left', { 'HShiftLeft.hShiftLeft': '<<<', 'HShiftRight.hShiftRight': '>>>' }],
  [75, 'right', { 'HPow.hPow': '^' }],
  [90, 'right', { 'Function.comp': '∘' }],
  [100, 'right', { 'Functor.map': '<$>' }],
];

export const INFIX = new Map(
  GROUPS.flatMap(([level, associates, symbols]) =>
    Object.values(symbols).map((symbol): [string, Infix] => [
      symbol,
      { level, left: associates === 'left' ? level : level + 1, right: associates === 'right' ? level : level + 1 },
    ]),
  ),
);

/** The least level of each prefix operator's operand. */
export const PREFIX = new Map([
  ['¬', 40],
  ['!', 40],
  ['-', 75],
  ['~~~', 100],
  ['↑', ARGUMENT],
]);

/** Each operator, by its constant and its number of operands. */
export const OPERATORS = new Map([
  ...GROUPS.flatMap(([, , symbols]) => Object.entries(symbols).map(([name, symbol]) => [`${name} 2`, symbol] as const)),
  ...Object.entries({ Not: '¬', 'Bool.not': '!', 'Neg.neg': '-', 'Complement.complement': '~~~', '↑': '↑' }).map(
    ([name, symbol]) => [`${name} 1`, symbol] as const,
  ),
]);

/** Other notation, which has a slot for each argument. The last few come with their constants. */
export const TEMPLATES = new Map(
  Object.entries({
    ':': '(□ : □)',
    'Prod.mk': '(□, □)',
    'List.nil': '[]',
    ite: 'if □ then □ else □',
    cond: 'bif □ then □ else □',
    'GetElem?.getElem?': '□[□]?',
    'GetElem?.getElem!': '□[□]!',
    'EmptyCollection.emptyCollection': '∅',
    'Inv.inv': '□⁻¹',
    'Top.top': '⊤',
    'Bot.bot': '⊥',
  }).map(([name, template]) => [`${name} ${template.split(SLOT).length - 1}`, template]),
);

import { lastPart } from '../../../core/leanText/names.js';
import type { Definition } from '../../../core/goal/declaration.js';
import type { Module } from '../../library.js';
import { messagesOf, type SearchSession } from '../search/session.js';
import type { HelperLemma } from '../search/memory.js';
import { constantsOf, propositions, type GoalState } from '../term/goal.js';
import { isOwnNotation } from '../term/notation.js';
import { subterms, wordsOf } from '../term/term.js';
import { denotes, describe, type FunctionDefinition } from './functions.js';
import { missingTactics } from './tactics.js';
import { importedTheorems, isPredicate, lawsOf, theoremsIn, type Theorem } from './theorems.js';

/** After this many theorems, the next is often a consequence of them. */
const LIBRARY_SIZE = 3;
const MAX_FUNCTIONS = 16;
const MAX_LIBRARY_FUNCTIONS = 5;
/** Keywords, literals, types, and the constructors and projections that come up all the time. */
const NOT_UNFOLDED =
  /^(?:\P{Ll}[^.]*|match|with|let|have|if|then|else|fun|do|(?:Bool|Prod|Decidable|Subtype|M(?:in|ax))\.\w+|Option\.(?:some|none)|Nat\.succ|\w+\.(?:toList|size|length)|panic|Fin\.val)$/u;

/** What methods may ask about a goal's surroundings. Each answer is fetched when it is first needed. */
export class LeanEnvironment {
  /** Open declarations that a proof must do without. */
  readonly avoided = new Set<string>();
  private readonly described = new Map<string, FunctionDefinition | undefined>();
  private missing: Promise<Set<string>> | undefined;
  private modules: Promise<Module[]> | undefined;
  private known: Promise<Theorem[]> | undefined;

  /** A compiled function need not mention those that it is defined together with, so the text is asked. */
  private readonly mutual: Set<string>;

  constructor(readonly session: SearchSession) {
    const blocks = session.piece.file.text.slice(0, session.offset).match(/^mutual\b[^]*?^end\b/gm) ?? [];
    this.mutual = new Set(blocks.flatMap((block) => block.match(/(?<=\bdef (?:\S+\.)?)[^\s.]+(?=\s)/g) ?? []));
  }

  /** The helper lemmas proved so far. */
  get facts(): HelperLemma[] {
    return this.session.progress.facts.filter(({ script }) => this.allows(script));
  }

  isOwn(name: string): boolean {
    const plain = name.replace(/^_root_\./, '');
    return this.definitions.some((own) => own.kind === 'def' && own.name === plain) || this.mutual.has(lastPart(plain));
  }

  isLibrary(name: string): boolean {
    return !NOT_UNFOLDED.test(name) && !this.isOwn(name) && !this.definitions.some((own) => denotes(name, own.name));
  }

  /** The theorems in scope whose names are one of these with one of those endings. */
  async existing(names: string[], endings: string[]): Promise<string[]> {
    const found: string[] = [];
    for (const name of names) {
      const queries = endings.map((ending) => `#print sig ${name}${ending}\n`);
      const answers = messagesOf(await this.session.ask(queries.join('')), 'information');
      found.push(...answers.flatMap((answer) => /\btheorem ([^\s]+?)(?:\.\{| )/.exec(answer)?.[1] ?? []));
    }
    return found.filter((name) => this.allows(name));
  }

  get definitions(): Definition[] {
    return this.session.piece.target.definitions;
  }

  /** The goal is about a program: one that the project defines by recursion or a loop, or has stated a property of. */
  get isAboutPrograms(): boolean {
    return this.definitions.some(
      ({ kind, recursive, text }) => kind === 'def' && (recursive || /fold|let rec|\bfor |: Prop\b|[∀∃∧↔]/.test(text)),
    );
  }

  /** The arguments that keep `simp` from using what is avoided. */
  get erasures(): string[] {
    return [...this.avoided].map((name) => `-${name}`);
  }

  allows(tactic: string): boolean {
    const avoided = [...this.avoided];
    return !wordsOf(tactic.replace(/(?<=\[|, )-[^\s,\]]+/g, '')).some((word) =>
      avoided.some((name) => denotes(word.replace(/\.(?:symm|mpr?)$/, ''), name) && word.length > 2),
    );
  }

  /** A method may cite a theorem of the library, where the goal is that very theorem. */
  isCircular(tactic: string): boolean {
    const { name } = this.session.piece.target;
    return name.includes('.') && wordsOf(tactic).includes(name);
  }

  async canRun(tactic: string): Promise<boolean> {
    const missing = await (this.missing ??= missingTactics(this.session));
    return !wordsOf(tactic).some((word) => missing.has(word));
  }

  /** The project's definitions that a goal mentions, and those that they use, nearest first. */
  async functionsOf(goal: GoalState): Promise<FunctionDefinition[]> {
    const found: FunctionDefinition[] = [];
    // Notation may stand for any of the definitions.
    const isVeiled = propositions(goal).flatMap(subterms).some(isOwnNotation);
    let names = [...constantsOf(goal), ...(isVeiled ? this.definitions.map(({ name }) => name) : [])];
    while (names.length > 0 && found.length < MAX_FUNCTIONS) {
      const unseen = [...new Set(names)].filter(
        (name) => this.isOwn(name) && !found.some((known) => known.name === name),
      );
      const next = await this.lookUp(unseen.slice(0, MAX_FUNCTIONS - found.length));
      found.push(...next);
      names = next.flatMap(({ uses }) => uses);
    }
    return found;
  }

  /** The definitions from libraries that a goal mentions. */
  async libraryFunctionsOf(goal: GoalState): Promise<FunctionDefinition[]> {
    const types = new Set(goal.locals.map(({ type, role }) => role !== 'proof' && type.head));
    const names = constantsOf(goal).filter((name) => !types.has(name) && this.isLibrary(name));
    return this.lookUp(names.slice(0, MAX_LIBRARY_FUNCTIONS));
  }

  /** The project's theorems that are in scope, nearest last. */
  async theorems(): Promise<Theorem[]> {
    return (await (this.known ??= this.readTheorems())).filter(({ name }) => !this.avoided.has(name));
  }

  /** The project's inductive predicates that a goal mentions. */
  predicatesOf(goal: GoalState): string[] {
    const predicates = this.definitions.filter(isPredicate);
    return constantsOf(goal).filter((name) => predicates.some((own) => own.name === name));
  }

  async isInLibrary(): Promise<boolean> {
    return (await this.theorems()).length >= LIBRARY_SIZE;
  }

  /** The sources of everything that the file imports. */
  library(): Promise<Module[]> {
    return (this.modules ??= this.session.caches.library(this.session.piece.file));
  }

  private async readTheorems(): Promise<Theorem[]> {
    const { file, premises, provedNames } = this.session.piece;
    const written = [...(await importedTheorems(file)), ...theoremsIn(file.text.slice(0, this.session.offset))];
    const proved = written.some(({ open }) => open) ? await provedNames?.() : undefined;
    return [
      ...written.map((theorem) => ({ ...theorem, open: theorem.open && !proved?.has(theorem.name) })),
      ...this.definitions.flatMap(lawsOf),
      ...premises.map((premise) => ({ ...premise, open: false })),
    ];
  }

  private async lookUp(names: string[]): Promise<FunctionDefinition[]> {
    const unknown = names.filter((name) => !this.described.has(name));
    const answers = unknown.length > 0 ? await describe(this.session, unknown, this.mutual) : [];
    for (const name of unknown) {
      this.described.set(
        name,
        answers.find((answer) => answer.name === name),
      );
    }
    return names.flatMap((name) => this.described.get(name) ?? []);
  }
}

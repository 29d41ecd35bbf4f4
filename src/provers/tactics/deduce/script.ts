import { hang, indent } from '../../../core/leanText/text.js';
import { fresh } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import type { Claim } from './derive.js';
import type { Inference } from './inferences.js';

const WIDTH = 80;

const enclosed = (term: string): string => (/^[^\s(]+$|^\(.*\)\.mpr?$/.test(term) ? term : `(${term})`);

/** Writes a derivation for Lean. The `terse` style leaves to unification whatever it can, which may be too much. */
export class Writer {
  constructor(
    private readonly taken: Set<string>,
    private readonly terse: boolean,
  ) {}

  script(claim: Claim): string {
    const { inference, parts } = claim.proof!;
    if (inference.kind === 'tactic') return inference.text;
    if (inference.kind === 'rewrite') return this.rewriting(claim);
    const whole = this.term(claim);
    if (whole) return `exact ${whole}`;
    const terms = parts.map((part) => this.term(part, WIDTH / 2));
    const rest = parts.filter((_, at) => !terms[at]).map((part) => this.script(part));
    const head = this.application(
      inference,
      terms.map((term) => term ?? '?_'),
    );
    if (rest.length === 0) return `exact ${head}`;
    return [`refine ${head}`, ...(rest.length > 1 ? rest.map((script) => `· ${hang(script, 2)}`) : rest)].join('\n');
  }

  /** Nothing if the proof does not fit in a short term. */
  private term({ proof }: Claim, width = WIDTH): string | undefined {
    const { inference, parts } = proof!;
    if (inference.kind === 'tactic') return `by ${inference.text}`;
    if (inference.kind === 'rewrite') return undefined;
    const terms = parts.map((part) => this.term(part, width));
    const text = terms.every((term) => term !== undefined) ? this.application(inference, terms) : undefined;
    return text && text.length <= width ? text : undefined;
  }

  private application(inference: Inference, given: string[]): string {
    const proofs = given.map(enclosed);
    if (!('use' in inference)) return inference.text.replace(/\b_\b/g, () => proofs.shift()!);
    const { use, bindings, guessed, kind } = inference;
    const isRewrite = kind === 'rewrite';
    if (use.rule.unfolds || (isRewrite && this.terse && inference.first && given.length + guessed.length === 0))
      return use.rule.name;
    const args = use.rule.binders.flatMap(({ name, role, explicit }, slot) => {
      const value = bindings[slot];
      if (role === 'proof' && !value) return explicit ? proofs.shift()! : `(${name} := ${proofs.shift()})`;
      const needed = !this.terse || guessed.includes(slot) || (isRewrite && (explicit || !inference.first));
      const shown = role === 'value' && value && needed && !/[⋯✝]/.test(print(value)) ? value : undefined;
      if (explicit) return shown ? argument(shown) : '_';
      return shown && !name.includes('✝') ? `(${name} := ${print(shown)})` : [];
    });
    const call = [use.rule.name, ...args].join(' ');
    return isRewrite || !use.to ? call : `${enclosed(call)}.${use.backwards ? 'mpr' : 'mp'} ${proofs.shift()}`;
  }

  /** A run of rewrites in one `rw`, after the conditions that are too long to stand in it. */
  private rewriting(claim: Claim): string {
    const lines: string[] = [];
    const rules: string[] = [];
    for (let { inference, parts } = claim.proof!; inference.kind === 'rewrite'; { inference, parts } = claim.proof!) {
      const conditions = parts.slice(0, -1).map((part) => {
        const term = this.term(part, WIDTH / 2);
        if (term && !term.includes('by ')) return term;
        const [name, script] = [fresh(this.taken, 'h'), this.script(part)];
        lines.push(
          `have ${name} : ${print(part.form)} := by${script.includes('\n') ? `\n${indent(script, 2)}` : ` ${script}`}`,
        );
        return name;
      });
      rules.push(`${inference.use.backwards ? '← ' : ''}${this.application(inference, conditions)}`);
      claim = parts.at(-1)!;
    }
    const { head, args } = claim.form;
    const isReflexive = args.length === 2 && args[0] === args[1];
    // `rw` closes an equation between equal sides, and may or may not close another relation.
    const closed = isReflexive && (head === '=' || head === '↔');
    const step = `${isReflexive && !closed ? 'rewrite' : 'rw'} [${rules.join(', ')}]`;
    return [...lines, step, ...(closed ? [] : [this.script(claim)])].join('\n');
  }
}

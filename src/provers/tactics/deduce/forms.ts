import { named, substitute, type Term } from '../term/term.js';

/** A term that stands once in its table, so that equal terms are the same object. */
export interface Form extends Term {
  args: Form[];
  id: number;
  size: number;
}

/** A term in which some names are a rule's variables. */
export interface Pattern extends Term {
  args: Pattern[];
  /** The variable's place among the rule's binders. */
  slot?: number;
  /** The place of its type, if that is one of the rule's variables. */
  typeSlot?: number;
}

/** A value for each binder, as far as they are known. */
export type Bindings = (Form | undefined)[];

export class Forms {
  private readonly table = new Map<string, Form>();

  of(term: Term): Form {
    return this.make(
      term,
      term.args.map((arg) => this.of(arg)),
    );
  }

  make({ form, head, type, bound }: Term, args: Form[]): Form {
    let key = `${head} ${form === 'number' ? type : (bound?.name ?? '')}`;
    let size = 1;
    for (const arg of args) [key, size] = [`${key} ${arg.id}`, size + arg.size];
    const made = this.table.get(key) ?? { form, head, type, bound, args, id: this.table.size, size };
    this.table.set(key, made);
    return made;
  }

  /** Extends the bindings so that the pattern is this form. They are spoilt if it cannot be. */
  match(pattern: Pattern, form: Form, bindings: Bindings): boolean {
    const { slot, typeSlot, args, bound } = pattern;
    if (form.type && typeSlot !== undefined) {
      if ((bindings[typeSlot] ??= this.of(named(form.type))).head !== form.type) return false;
    } else if (form.type && pattern.type && pattern.type !== form.type) return false;
    if (slot !== undefined) {
      if (args.length > 0 && form.form !== 'app') return false;
      const value = args.length > 0 ? this.of(named(form.head)) : form;
      if ((bindings[slot] ??= value) !== value) return false;
      if (args.length === 0) return true;
    } else if (pattern.head !== form.head) return false;
    if (args.length !== form.args.length) return false;
    const renamed = (arg: Pattern): Pattern =>
      bound && form.bound ? substitute(arg, named(bound.name), named(form.bound.name)) : arg;
    return args.every((arg, at) => this.match(renamed(arg), form.args[at]!, bindings));
  }

  /** Nothing if one of its variables has no value. */
  fill(pattern: Pattern, bindings: Bindings): Form | undefined {
    const args = pattern.args.map((arg) => this.fill(arg, bindings));
    if (!args.every((arg) => arg !== undefined)) return undefined;
    const type = pattern.typeSlot === undefined ? pattern.type : bindings[pattern.typeSlot]?.head;
    if (pattern.slot === undefined) return this.make({ ...pattern, type }, args);
    const value = bindings[pattern.slot];
    return value && args.reduce((callee, arg) => this.applied(callee, arg), value);
  }

  /** Replaces every occurrence, as `rw` does. */
  replace(form: Form, from: Form, to: Form): Form {
    if (form.size <= from.size) return form === from ? to : form;
    const args = form.args.map((arg) => this.replace(arg, from, to));
    return args.every((arg, at) => arg === form.args[at]) ? form : this.make(form, args);
  }

  private applied(callee: Form, arg: Form): Form {
    if (callee.head === 'fun') return this.replace(callee.args[1]!, this.of(named(callee.bound!.name)), arg);
    if (callee.form === 'name' || callee.form === 'app')
      return this.make({ ...callee, form: 'app' }, [...callee.args, arg]);
    return this.make({ form: 'template', head: '□ □', args: [] }, [callee, arg]);
  }
}

/** The distinct parts that `rw` can reach, in the order that it looks at them. */
export function reachable(form: Form, found = new Set<Form>()): Set<Form> {
  found.add(form);
  if (!form.bound) for (const arg of form.args) reachable(arg, found);
  return found;
}

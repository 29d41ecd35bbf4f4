import { lastPart } from '../../../core/leanText/names.js';
import type { FunctionDefinition } from '../environment/definitions.js';
import { fresh, type GoalState, type Local } from '../term/goal.js';
import { print } from '../term/print.js';
import { apply, mentions, named, namesIn, operator, rewrite, same, subterms, type Term } from '../term/term.js';

/** Something to measure or ask of a value. Views of one family can be compared across values. */
export interface View {
  family: string;
  kind: 'number' | 'truth';
  term: Term;
  /** The element that it asks about, as `count` and `∈` do. */
  element?: Term;
}

const SEQUENCES = ['List', 'Array'];
const ASKED = /^List\.(?:Pairwise|Nodup|sum|count|Perm|isPerm)$/;

/** Binds a pattern's type variables so that it becomes `type`. */
function unify(pattern: Term, type: Term, variables: string[], bound: Map<string, Term>): boolean {
  if (!variables.includes(pattern.head)) {
    return (
      pattern.head === type.head &&
      pattern.args.every((arg, at) => type.args[at] && unify(arg, type.args[at], variables, bound))
    );
  }
  if (!bound.has(pattern.head)) bound.set(pattern.head, type);
  return same(bound.get(pattern.head)!, type);
}

/** The variables of a conjecture about one function: its parameters, and one more of each type that a view needs. */
export class Observers {
  readonly locals: Local[];
  private readonly spare = new Map<string, Term>();

  constructor(
    parameters: Local[],
    private readonly functions: FunctionDefinition[],
    private readonly goal: GoalState,
    private readonly vocabulary: Term[],
  ) {
    this.locals = [...parameters];
  }

  extra(type: Term): Term {
    const key = print(type);
    if (!this.spare.has(key)) {
      const name = fresh(new Set(this.locals.map((local) => local.name)), SEQUENCES.includes(type.head) ? 'zs' : 'z');
      this.locals.push({ name, type, role: 'data' });
      this.spare.set(key, named(name));
    }
    return this.spare.get(key)!;
  }

  /** The calls of a function that take this value in some place, and spare variables in the others. */
  calls(
    { parameters, call, result }: FunctionDefinition,
    value: Term,
    type: Term,
  ): { term: Term; type: Term; element?: Term }[] {
    const variables = parameters.filter(({ role }) => role === 'type').map(({ name }) => name);
    const given = call.args.map((arg) => parameters.find(({ name }) => name === arg.head));
    if (given.length > 3 || given.some((local) => local?.role !== 'data')) return [];
    return given.flatMap((slot) => {
      const bound = new Map<string, Term>();
      if (
        variables.includes(slot!.type.head) ||
        !unify(slot!.type, type, variables, bound) ||
        bound.size < variables.length
      )
        return [];
      const concrete = (term: Term): Term => rewrite(term, (part) => bound.get(part.head));
      for (const instance of parameters.filter(({ role }) => role === 'instance'))
        this.require(concrete(instance.type));
      const args = given.map((local) => (local === slot ? value : this.extra(concrete(local!.type))));
      const at = given.findIndex((local) => local !== slot && local!.type.form === 'name');
      return { term: apply(call.head, ...args), type: concrete(result), element: args[at] };
    });
  }

  viewsOf(value: Term, type: Term, depth = 0): View[] {
    const views: View[] = [];
    if (type.head === 'List' && type.args[0]?.head === 'List') return this.nestedViews(value, type.args[0]);
    if (SEQUENCES.includes(type.head)) {
      const element = this.extra(type.args[0]!);
      views.push({
        family: 'length',
        kind: 'number',
        term: apply(type.head === 'List' ? 'List.length' : 'Array.size', value),
      });
      views.push({ family: 'mem', kind: 'truth', term: operator('∈', element, value), element });
      if (type.head === 'List') views.push(...this.libraryViews(value, element));
    } else if (type.head === 'Nat' || type.head === 'Int') {
      views.push({ family: 'length', kind: 'number', term: value });
    } else if (type.head === '×') {
      return ['Prod.fst', 'Prod.snd'].flatMap((part, at) => this.viewsOf(apply(part, value), type.args[at]!, depth));
    }
    if (['Nat', 'Int', 'Bool', 'Prop'].includes(type.head)) return views;
    for (const definition of this.functions) {
      const isStated = this.vocabulary.some((term) => mentions(term, definition.name));
      if (!isStated && definition.call.args.length > 1 && !['Bool', 'List'].includes(definition.result.head)) continue;
      const family = lastPart(definition.name);
      for (const { term, type: result, element } of this.calls(definition, value, type)) {
        if (result.head === 'Nat' || result.head === 'Int') views.push({ family, kind: 'number', term, element });
        else if (result.head === 'Bool')
          views.push({ family, kind: 'truth', term: operator('=', term, named('true')) });
        else if (result.head === 'Prop') views.push({ family, kind: 'truth', term });
        // A value of the project's own type is also seen through the list that it turns into.
        else if (depth === 0 && result.head === 'List' && type.head !== 'List')
          views.push(...this.viewsOf(term, result, 1));
      }
    }
    return views;
  }

  /** A list of lists is seen through all of its elements, and by what holds of each list. */
  private nestedViews(value: Term, inner: Term): View[] {
    const each = this.extra(inner);
    const ofEach = this.viewsOf(each, inner).filter(({ kind, element }) => kind === 'truth' && !element);
    const forAll = (claim: Term): Term => ({
      form: 'binder',
      head: '∀',
      bound: { name: each.head, bracket: '(' },
      args: [inner, operator('→', operator('∈', each, value), claim)],
    });
    return [
      ...this.viewsOf(apply('List.flatten', value), inner).filter(({ kind, element }) => kind === 'number' || element),
      ...ofEach.map((view) => ({ ...view, term: forAll(view.term) })),
    ];
  }

  /** The variables that a claim needs, in order. */
  localsFor(claim: Term): Local[] {
    const needed = new Set(namesIn(claim));
    for (const local of this.locals.toReversed())
      if (needed.has(local.name)) namesIn(local.type).forEach((name) => needed.add(name));
    const rank = ({ role }: Local): number => ['type', 'instance'].indexOf(role) >>> 0;
    return this.locals
      .filter(({ name, role }) => role === 'instance' || role === 'type' || needed.has(name))
      .sort((a, b) => rank(a) - rank(b));
  }

  private require(instance: Term): void {
    const isGeneric = this.locals.some(({ name, role }) => role === 'type' && mentions(instance, name));
    if (isGeneric && !this.locals.some(({ type }) => same(type, instance)))
      this.locals.push({ name: 'inst', type: instance, role: 'instance' });
  }

  /** What the goal itself asks of lists, in the library's terms. */
  private libraryViews(value: Term, element: Term): View[] {
    const isClosed = (term: Term): boolean => !this.goal.locals.some(({ name }) => mentions(term, name));
    const asked = this.vocabulary.flatMap(subterms).filter(({ head }) => ASKED.test(head));
    const views = asked.flatMap(({ head, args }): View[] => {
      const family = head.slice('List.'.length).toLowerCase();
      if (/count|perm/.test(family))
        return [{ family: 'count', kind: 'number', term: apply('List.count', element, value), element }];
      if (!args.slice(0, -1).every(isClosed)) return [];
      return [{ family, kind: family === 'sum' ? 'number' : 'truth', term: apply(head, ...args.slice(0, -1), value) }];
    });
    return views.filter(({ term }, at) => views.findIndex((other) => same(other.term, term)) === at);
  }
}

import { hashOf, TermHashes, unorderedHash } from './termHashes.js';
import type { CommandSnapshot, CompiledText } from './compiledText.js';
import { plainName, references, type Constant, type Location, type Name } from './wire.js';

interface HashOptions {
  /** Gives a constant in place of the compiler's own. */
  read?: (name: Name) => Promise<Constant>;
  /** The text that stands for a constant in a hash, or nothing to hash its content. */
  label?: (name: Name, location: Location) => string | undefined;
}

/** An added helper can shift the names of auxiliary constants, such as `match_1`, so those are hashed by content. */
function byName(name: Name, { module, auxiliary }: Location): string | undefined {
  return auxiliary && module === null ? undefined : name;
}

/** Hashes the constants that a snapshot can see: a definition by its type and value, and a theorem by its statement. */
export class ConstantHashes {
  private readonly known = new Map<Name, string>();

  constructor(
    private readonly compiled: CompiledText,
    private readonly snap: CommandSnapshot,
    private readonly options: HashOptions = {},
  ) {}

  async of(name: Name): Promise<string> {
    const constant = await this.read(name);
    const terms = await this.terms(constant);
    const { kind, levels, type, value, parameters, types = [], block } = constant;
    const members = types.flatMap((member) => [member, ...member.constructors]);
    return hashOf(
      [kind, levels.length, terms.hash(type), typeof value === 'number' && terms.hash(value)],
      // What cannot be unfolded has no meaning apart from its name. Macro scopes change with the command's text.
      kind !== 'def' && kind !== 'theorem' && plainName(name).split('._@.')[0],
      [parameters, members.map((member) => [plainName(member.name), terms.hash(member.type)])],
      block !== undefined && (await this.labels([block])).get(block),
    );
  }

  async statement(name: Name, { namedLevels = false } = {}): Promise<TermHashes> {
    const constant = await this.read(name);
    const nodes = constant.nodes.slice(0, constant.type + 1);
    return this.terms({ ...constant, nodes, levels: namedLevels ? [] : constant.levels });
  }

  read(name: Name): Promise<Constant> {
    return this.options.read?.(name) ?? this.compiled.constant(name, this.snap);
  }

  private async terms(constant: Constant): Promise<TermHashes> {
    return new TermHashes(constant, await this.labels(references(constant)));
  }

  private async labels(names: Name[]): Promise<ReadonlyMap<Name, string>> {
    const unknown = names.filter((name) => !this.known.has(name));
    const locations = await this.compiled.locate(unknown, this.snap);
    for (const [index, name] of unknown.entries()) {
      if (this.known.has(name)) continue;
      const location = locations[index]!;
      const label = (this.options.label ?? byName)(name, location);
      // Set first, so that a constant which refers to itself does not loop.
      this.known.set(name, label ?? plainName(name));
      if (label === undefined) this.known.set(name, hashOf(location.auxiliary || plainName(name), await this.of(name)));
    }
    return this.known;
  }
}

/** The hash of a statement, followed by the one that `restates` compares. */
export async function fingerprintOf(compiled: CompiledText, snap: CommandSnapshot, name: Name): Promise<string> {
  const label = (used: Name, { auxiliary }: Location): string | undefined => (auxiliary ? undefined : plainName(used));
  const terms = await new ConstantHashes(compiled, snap, { label }).statement(name);
  return terms.hash(terms.constant.type).slice(0, 32) + unorderedHash(terms).slice(0, 32);
}

/** Whether two fingerprints are of one statement, apart from the order and the brackets of its binders. */
export function restates(a: string, b: string): boolean {
  return a.slice(32) === b.slice(32);
}

import type { Declaration } from '../core/goal/declaration.js';
import { helperEdit } from '../core/leanText/render.js';
import { applyEdits, type Span } from '../core/leanText/text.js';
import type { LeanFile, Workpiece } from '../core/goal/workpiece.js';
import { UnworkableGoal, type Opened } from '../layout/layout.js';
import { BrokenImport } from '../lake/workspace.js';
import { filePath } from './facts.js';
import { likeness, parentOf } from './goals.js';
import { openLemma } from './helpers.js';
import { withImports } from './imports.js';
import { readKept, splitOf } from './kept.js';
import type { Project } from './project.js';
import type { Snapshot } from './snapshot.js';
import { gather, isPrivate, lemmaOf, siteOf, type Premise, type Site } from './splits.js';
import { prepare, surveyFile } from './survey.js';

/** What `land` needs to know of the piece that a result was found in. */
export interface Extra {
  premises: Premise[];
  fingerprint: string;
  likeness: string;
}

/** Puts proved sub-lemmas above the target, which moves down and is otherwise the same. */
function below(premises: Premise[], file: LeanFile, target: Declaration): Pick<Workpiece, 'file' | 'target'> {
  if (premises.length === 0) return { file, target };
  const edit = helperEdit(
    file.text,
    target,
    premises.flatMap(({ helpers }) => helpers),
  );
  const move = <T extends Span>(span: T): T => ({
    ...span,
    start: span.start + edit.text.length,
    end: span.end + edit.text.length,
  });
  const line = target.line + edit.text.split('\n').length - 1;
  return {
    file: { ...file, text: applyEdits(file.text, [edit]) },
    target: { ...target, line, span: move(target.span), holes: target.holes.map(move) },
  };
}

/** The file up to the user's goal, with the sub-lemma in that goal's stead. */
async function subLemma(
  project: Project,
  snapshot: Snapshot,
  site: Site,
  whole: LeanFile,
): Promise<Pick<Workpiece, 'file' | 'target'>> {
  const lemma = (await lemmaOf(snapshot, site.id))!;
  const edit = helperEdit(whole.text, site.root.declaration, [openLemma(lemma, isPrivate(site))]);
  const file = { ...whole, text: `${whole.text.slice(0, edit.start)}${edit.text.trimEnd()}\n` };
  const target = (await project.gate.survey(file)).declarations.find(({ span }) => span.end > edit.start);
  if (!target || target.skipped) {
    throw new UnworkableGoal(
      `The sub-lemma ${lemma.name} does not compile in ${site.path}. ${target?.skipped ?? ''}`.trim(),
    );
  }
  return { file, target };
}

async function ancestorsOf(snapshot: Snapshot, id: string): Promise<string[]> {
  const parent = parentOf(id);
  if (parent === undefined) return [];
  const { fingerprint } = await readKept(snapshot.tree, parent);
  return [...(await ancestorsOf(snapshot, parent)), ...(fingerprint === undefined ? [] : [fingerprint])];
}

export async function pieceOf(
  project: Project,
  snapshot: Snapshot,
  site: Site,
  premises: Premise[],
): Promise<Workpiece> {
  const whole = await prepare(project, await snapshot.sources(), site.path);
  if (whole instanceof BrokenImport) throw new UnworkableGoal(whole.message);
  const { file, target } =
    site.id === site.root.id
      ? { file: whole, target: site.root.declaration }
      : await subLemma(project, snapshot, site, whole);
  return {
    ...below(premises, file, target),
    premises: premises.map(({ name, statement }) => ({ name, statement })),
    ancestors: await ancestorsOf(snapshot, site.id),
  };
}

/** A command with another scope may have brought in new text for this file without surveying it. */
async function currentSite(project: Project, snapshot: Snapshot, id: string): Promise<Site | undefined> {
  if (parentOf(id) !== undefined && !(await splitOf(snapshot.tree, id))?.holds) return undefined;
  const site = await siteOf(snapshot, id);
  if (!site || snapshot.isCurrent(site.path)) return site;
  const { setting } = snapshot.standings.get(site.path)!;
  const { goals } = await surveyFile(project, await snapshot.sources(), site.path, setting);
  const root = goals.find((goal) => goal.id === site.root.id && !goal.declaration.skipped);
  return root && { ...site, root };
}

export async function open(project: Project, id: string): Promise<Opened | undefined> {
  const snapshot = await project.snapshot();
  const site = await currentSite(project, snapshot, id);
  if (!site) return undefined;
  const { premises } = await gather(snapshot, site);
  const piece = await pieceOf(project, snapshot, site, premises);
  const extra: Extra = { premises, fingerprint: piece.target.fingerprint, likeness: likeness(piece.target) };
  const sees = withImports(snapshot.graph, [site.path]).map(filePath);
  return { piece, context: site.root.context, sees, extra };
}

import { NONE, parseList } from '../aisp.js';
import { isId, isRepositoryPath, isSha } from '../values.js';
import {
  checkFrame,
  checkName,
  checkProse,
  expectField,
  expectOneOf,
  quoted,
  type RecordFile,
  type QueueLookup,
} from './rule.js';

const STATUSES = ['open', 'blocked', 'proved', 'archived', 'translated', 'flagged'];

/** What a goal record must satisfy to be used at all. */
export function checkGoalShape(goal: RecordFile): void {
  checkFrame(goal, 'goal');
  checkName(goal, 'goal', ['id'], 'GB002');
  expectOneOf(goal, 'GB003', 'phase', ['prove', 'translate']);
  expectOneOf(goal, 'GB003', 'status', STATUSES);
  expectField(goal, 'GB003', 'difficulty', (value) => /^\d$/.test(value ?? ''), 'from 0 to 9');
  if (goal.fields.get('phase') === 'prove') {
    expectField(
      goal,
      'GB004',
      'lean',
      (value) => value !== NONE && isRepositoryPath(value),
      'a path inside the repository',
    );
  }
  expectField(goal, 'GB007', 'deps', (value = '⟨⟩') => parseList(value)?.every(isId) ?? false, 'a list of ids: ⟨a,b⟩');
  expectField(goal, 'GB008', 'src', isRepositoryPath, 'a path inside the repository');
}

export function checkGoal(goal: RecordFile, queue: QueueLookup): void {
  checkGoalShape(goal);
  checkProse(goal);
  const [phase, status = '', lean, sha, src] = ['phase', 'status', 'lean', 'sha', 'src'].map((key) =>
    goal.fields.get(key),
  );
  if (phase === 'prove' && lean !== NONE && isRepositoryPath(lean) && !queue.exists(lean!)) {
    goal.report('GB004', `its Lean file ${quoted(lean)} does not exist`);
  }
  if (phase === 'translate')
    expectField(goal, 'GB004', 'lean', (value = NONE) => value === NONE, `${NONE} to translate`);
  if (['proved', 'archived', 'translated'].includes(status)) {
    expectField(goal, 'GB005', 'sha', isSha, `64 hex digits once a goal is ${status}`);
    if (status !== 'translated' && isSha(sha) && !queue.indexed(sha!)) {
      goal.report('GB006', `its index record library/index/${sha}.aisp does not exist`);
    }
  }
  for (const dep of parseList(goal.fields.get('deps') ?? '') ?? []) {
    if (isId(dep) && !queue.isGoal(dep)) goal.report('GB007', `its dependency ${quoted(dep)} is not a goal`);
  }
  if (isRepositoryPath(src) && !queue.exists(src!)) goal.report('GB008', `its src ${quoted(src)} does not exist`);
}

export function checkTranslation(translation: RecordFile, queue: QueueLookup | undefined): void {
  checkFrame(translation, 'translation');
  checkName(translation, 'translation', ['goal', 'agent'], 'GB002');
  checkProse(translation);
  expectField(translation, 'GB009', 'stmt', Boolean, 'a statement');
  if (!queue) return;
  const translates = (id: string | undefined): boolean => queue.phaseOf(id) === 'translate';
  expectField(translation, 'GB016', 'goal', translates, 'a goal whose phase is translate');
}

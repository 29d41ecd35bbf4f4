import { readSettings } from '../../src/core/settings/index.js';

test('a flag wins over its variable, and an empty variable is unset', () => {
  const env = { UNSORRY_BUDGET: '3', UNSORRY_RECOVERY: '0', UNSORRY_ATTEMPTS: '', UNSORRY_TASK_QUEUE: 'mine' };
  expect(readSettings(env, { budget: '0.5' })).toMatchObject({
    budget: 0.5,
    recovery: false,
    attempts: 3,
    taskQueue: 'mine',
  });
});

test('a key in the environment does not choose a provider', () => {
  expect(readSettings({ ANTHROPIC_API_KEY: 'k', OPENAI_API_KEY: 'k' }).provider).toBe('tactics');
});

test.each([
  [{ UNSORRY_ATTEMPTS: '2.5' }, {}, 'UNSORRY_ATTEMPTS cannot be "2.5". Give a whole number from 1 to 20.'],
  [{ UNSORRY_LESSONS: 'maybe' }, {}, 'UNSORRY_LESSONS cannot be "maybe". Give 1 or 0.'],
  [{ UNSORRY_EFFORT: 'low' }, {}, 'UNSORRY_EFFORT cannot be "low". Give one of: high, xhigh, max.'],
  [{}, { budget: '-1' }, '--budget cannot be "-1". Give a number of seconds from 0 to 86400.'],
  [{}, { jobs: '' }, '--jobs cannot be "". Give a whole number from 1 to 256.'],
])('an error names the setting, the value and the remedy: %j %j', (env, flags, message) => {
  expect(() => readSettings(env, flags)).toThrow(message);
});

test('an address that may hold a password is not repeated', () => {
  expect(() => readSettings({ UNSORRY_DATABASE_URL: 'mysql://me:hunter2@host/db' })).toThrow(
    /^UNSORRY_DATABASE_URL cannot be that\./,
  );
});

import { jest } from '@jest/globals';
import { repeat, setAwakeTimeout, warnOnce } from '../../src/tools/timers.js';

afterEach(() => jest.useRealTimers());

test('a timeout passes after its time', () => {
  jest.useFakeTimers();
  const late = jest.fn();
  setAwakeTimeout(late, 4500);
  jest.advanceTimersByTime(4499);
  expect(late).not.toHaveBeenCalled();
  jest.advanceTimersByTime(60_000);
  expect(late).toHaveBeenCalledTimes(1);
});

test('a pause that is longer than a timeout does not end it', async () => {
  const late = jest.fn();
  const timer = setAwakeTimeout(late, 1001);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  await new Promise((resolve) => setTimeout(resolve, 0));
  clearTimeout(timer);
  expect(late).not.toHaveBeenCalled();
});

test('a background job goes on after a failure, and each new failure is reported', async () => {
  const [stop, said, failures] = [new AbortController(), [], ['one', 'one', 'two', 'cut short']];
  const tick = async () => {
    if (failures.length === 1) stop.abort();
    throw new TypeError(failures.shift());
  };
  await repeat(
    1,
    stop.signal,
    tick,
    warnOnce((line) => said.push(line), 'It failed'),
  );
  expect(said).toEqual(['It failed: one', 'It failed: two']);
});

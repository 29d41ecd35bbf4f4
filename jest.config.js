export default {
  testEnvironment: 'node',
  globalSetup: '<rootDir>/test/support/setup.js',
  maxWorkers: '100%',
  // Test files that load Temporal's SDK are not given back their memory.
  workerIdleMemoryLimit: '1GB',
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  // A guard against a hang. No test asserts how long anything takes.
  testTimeout: 300_000,
};

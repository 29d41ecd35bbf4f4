import js from '@eslint/js';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Imports point one way: a folder may import itself and the folders in the rows below its own. */
const LAYERS = [
  ['cli'],
  ['report', 'doctor'],
  ['run'],
  ['activities'],
  ['provers', 'sweeps'],
  ['project'],
  ['board', 'lean'],
  ['tools'],
  ['core'],
];

const forbid = (folder, others) => ({
  files: [`src/${folder}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${others.join('|')})/`,
            allowTypeImports: folder === 'workflows',
            message: 'Imports point one way; see docs/architecture.md.',
          },
        ],
      },
    ],
  },
});

const direction = LAYERS.slice(1).flatMap((row, above) =>
  row.map((folder) => forbid(folder, ['workflows', ...LAYERS.slice(0, above + 1).flat()])),
);

export default ts.config(
  { ignores: ['dist', 'test/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['src/**'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  ...direction,
  forbid('workflows', LAYERS.slice(0, -1).flat()),
);

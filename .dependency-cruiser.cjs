// A folder imports from the rows below its own, or from its own row without a cycle.
const ROWS = [
  ['cli', 'daemon'],
  ['http'],
  ['chat'],
  ['prompt'],
  ['tools'],
  ['skills', 'packages', 'sharing', 'accounts', 'snapshots', 'connectors', 'schedules', 'disk'],
  ['files', 'policy'],
  ['runtime', 'memory', 'secrets'],
  ['engine', 'store', 'namespace'],
  ['core'],
];

const inside = (folders) => `^src/(${folders.join('|')})/`;
const forbid = (name, from, to, more) => ({ name, severity: 'error', from, to, ...more });

module.exports = {
  forbidden: [
    ...ROWS.slice(1).map((row, index) =>
      forbid(
        'only-downwards',
        { path: inside(row) },
        { path: inside([...ROWS.slice(0, index + 1).flat(), 'client']) },
      ),
    ),
    forbid('no-cycle', {}, { circular: true }),
    ...ROWS.filter((row) => row.length > 1).map((row) =>
      forbid(
        'no-folder-cycle',
        { path: `^src/(${row.join('|')})$` },
        { circular: true },
        { scope: 'folder' },
      ),
    ),
    forbid('known-folder', { path: '^src/', pathNot: inside([...ROWS.flat(), 'client', 'web']) }, {}),
    forbid('web-is-a-leaf', { pathNot: inside(['web']) }, { path: inside(['web']) }),
    forbid(
      'web-goes-through-the-client',
      { path: inside(['web']) },
      {
        path: '^src/',
        pathNot: [inside(['web', 'client']), '^src/core/(limits|secret-agents).ts$'],
        dependencyTypesNot: ['type-only'],
      },
    ),
    forbid(
      'client-imports-only-types',
      // But for the AI SDK, in the helper that has an export path of its own.
      { path: inside(['client']) },
      { pathNot: [inside(['client']), 'node_modules/ai/'], dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'only-engine-spawns',
      { pathNot: inside(['engine']) },
      { path: '^(node:)?child_process$|/execa/' },
    ),
    forbid('namespace-is-pure', { path: inside(['namespace']) }, { path: '^(node:)?(fs|net|os)' }),
    forbid('resolvable', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'types', 'default'],
    },
  },
};

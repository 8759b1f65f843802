/**
 * What `tsc` does, and then the schemas of the API's replies. One program serves both, since a second
 * would have to parse and check everything again. Last, the `berth` command is bundled.
 */
import { writeFileSync } from 'node:fs';
import ts from 'typescript';
import { packagePath } from '../../src/core/package.ts';
import { REPLIES_FILE } from '../../src/http/openapi/replies.ts';
import { bundleCli } from './bundle.ts';
import { readReplies } from './replies.ts';

const { config, error } = ts.readConfigFile(packagePath('tsconfig.json'), ts.sys.readFile);
const { fileNames, options, errors } = ts.parseJsonConfigFileContent(config, ts.sys, packagePath(''));
const program = ts.createProgram(fileNames, options);
const problems = ts.sortAndDeduplicateDiagnostics([
  ...(error ? [error] : errors),
  ...program.getOptionsDiagnostics(),
  ...program.getSyntacticDiagnostics(),
  ...program.getGlobalDiagnostics(),
  ...program.getSemanticDiagnostics(),
  ...program.emit().diagnostics,
]);

if (problems.length > 0) {
  const host = { getCanonicalFileName: String, getCurrentDirectory: process.cwd, getNewLine: () => '\n' };
  console.error(ts.formatDiagnostics(problems, host));
  process.exitCode = 1;
} else {
  writeFileSync(REPLIES_FILE, JSON.stringify(readReplies(program)));
  await bundleCli();
}

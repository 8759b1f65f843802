#!/usr/bin/env node
import { CommanderError } from 'commander';
import { withCommandMarked } from './mark-command.ts';
import { EXIT, reportFailure, reportUsage } from './output.ts';
import { createProgram } from './program.ts';

const program = createProgram();

// A reader such as `head` that has seen enough is no failure to report.
process.stdout.on('error', () => process.exit(EXIT.brokenPipe));

try {
  await program.parseAsync(withCommandMarked(program, process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.exitCode =
    error instanceof CommanderError ? reportUsage(program, error) : reportFailure(program, error);
}

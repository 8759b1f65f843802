import { join } from 'node:path';
import type { DataFolder } from '../../core/data-folder.ts';
import { BerthError } from '../../core/errors.ts';
import type { Files } from '../../files/files.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import { HOME, normalise, quoted } from '../../namespace/paths.ts';
import { OUTPUTS } from '../../namespace/workspace.ts';
import { authorize, userOf } from '../../policy/capabilities.ts';
import type { Policy } from '../../policy/policy.ts';
import { Rules } from '../../policy/rules.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import type { Assignment, Delegated, Delegator } from '../../tools/delegation.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import { resolveFrom } from '../../tools/working-folder.ts';
import type { Turns } from '../turns.ts';
import type { Caller } from './caller.ts';
import { copyInputs } from './inputs.ts';
import { handBack, validateOutputs } from './outputs.ts';

interface Parts {
  data: DataFolder;
  sandboxes: Sandboxes;
  namespaces: Namespaces;
  pipeline: Pipeline;
  policy: Policy;
  turns: Turns;
}

export interface Exchange {
  /** That of its sandbox. */
  id: string;
  /** The names in its inputs/. */
  inputs: string[];
}

const RETURNS = `${HOME}/delegations`;

/** The sandboxes of isolated delegations. Files go in and out under the caller's rules for read_file and write_file. */
export class Exchanges {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws unless the sandbox is running, before a model is asked anything. It ends with its conversation. */
  async open(conversation: string, assignment: Assignment, caller: Caller): Promise<Exchange> {
    const { data, sandboxes, pipeline } = this.#parts;
    const { principal, origin, signal } = caller;
    await this.#requireWayBack(caller);
    if (assignment.inputs.length > 0) requireTool(caller, 'read_file');

    const folderOf = (id: string): string => join(data.sandboxes, id, 'inputs');
    const id = await sandboxes.openExchange(
      { userId: userOf(principal).id, agent: assignment.agent, conversation },
      folderOf,
    );
    const paths = assignment.inputs.map((path) => normalise(resolveFrom(origin.folder ?? HOME, path)));
    const like = {
      tool: 'read_file',
      arguments: { delegate: assignment.agent, inputs: paths },
      origin,
      signal,
    } as const;
    const inputs = await pipeline.within(principal, like, ({ files }) =>
      copyInputs(files, paths, folderOf(id)),
    );
    await this.#inside(id, caller, (files) => files.makeFolder(OUTPUTS));
    return { id, inputs };
  }

  /** They land in a new folder of the caller's, named after the delegation. */
  collect(
    exchange: Exchange,
    delegation: string,
    caller: Caller,
  ): Promise<Pick<Delegated, 'outputs' | 'refused'>> {
    return this.#inside(exchange.id, caller, async (sandbox) => {
      const { accepted, refused } = await validateOutputs(sandbox);
      const outputs: string[] = [];
      for (const output of accepted) {
        try {
          const name = output.trail.join('/');
          // A role, a group or a group chat's writers may have changed while the agent worked.
          const principal = this.#parts.turns.principalOf({
            user_id: userOf(caller.principal).id,
            terms: caller.terms,
          });
          const present = { ...caller, principal };
          authorize(principal, 'namespace.write');
          if (!this.#mayWrite(present, `${RETURNS}/${delegation}/${name}`))
            throw new BerthError('forbidden', 'your security group does not let you write it unasked');
          outputs.push(
            await this.#asWriter(present, (files) =>
              handBack(output, sandbox, files, `${RETURNS}/${delegation}`),
            ),
          );
        } catch (error) {
          if (!(error instanceof BerthError) || error.code === 'cancelled') throw error;
          refused.push({ name: output.trail.join('/'), reason: error.message });
        }
      }
      return { outputs, refused };
    });
  }

  /** Checked first, since a refusal afterwards would lose the work. */
  async #requireWayBack(caller: Caller): Promise<void> {
    authorize(caller.principal, 'namespace.write');
    requireTool(caller, 'write_file');
    if (this.#mayWrite(caller, RETURNS)) {
      const { area, stat, path } = await this.#asWriter(caller, (files) => files.locate(RETURNS));
      if (area.writable && path === RETURNS && (stat?.type ?? 'directory') === 'directory') return;
    }
    throw new BerthError(
      'forbidden',
      `An isolated task hands its files back in ${quoted(RETURNS)}, which must be a folder that you can write to without approval. Delegate without isolation, or do it yourself.`,
    );
  }

  #mayWrite({ principal, origin }: Delegator, path: string): boolean {
    const rules = Rules.of(this.#parts.policy.groupOf(userOf(principal)), 'write_file', origin.surface);
    return (['read', 'write'] as const).every((access) => rules.judge({ path, access }).effect === 'allow');
  }

  #asWriter<T>({ principal, origin, signal }: Delegator, work: (files: Files) => Promise<T>): Promise<T> {
    const like = { tool: 'write_file', arguments: { path: RETURNS }, origin, signal } as const;
    return this.#parts.pipeline.within(principal, like, ({ files }) => work(files));
  }

  #inside<T>(id: string, { principal, signal }: Delegator, work: (files: Files) => Promise<T>): Promise<T> {
    const { namespaces, sandboxes } = this.#parts;
    return namespaces.use(
      userOf(principal).id,
      signal,
      ({ files }) => work(files),
      undefined,
      sandboxes.reopen(id),
    );
  }
}

function requireTool({ tools }: Caller, tool: string): void {
  if (tools.includes(tool)) return;
  throw new BerthError(
    'forbidden',
    `This isolated task needs ${tool}, which you do not have. Delegate without isolation.`,
  );
}

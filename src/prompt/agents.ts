import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesConnectorTools } from '../core/connector-names.ts';
import { decodeFile } from '../core/encoding.ts';
import { BerthError, systemCode } from '../core/errors.ts';
import { lineOf, listOf, readFrontMatter } from '../core/front-matter.ts';
import { LIMITS } from '../core/limits.ts';
import { suggest } from '../core/validate.ts';
import { namesTool } from '../policy/rules.ts';
import { TOOLS } from '../tools/list.ts';
import type { AgentSummary } from '../tools/tool.ts';
import { compile, type Template } from './template.ts';
import { type Duties, dutiesIn, type Traits, traitsIn } from './traits.ts';

export interface Agent extends Pick<AgentSummary, 'id' | 'name' | 'description' | 'tools'>, Traits, Duties {
  template: Template;
}

const NOT_AGENTS = ['common', 'docs'];
const TRAITS_MS = 1000;

/** Agent definitions, read afresh at each use so that an operator's edit needs no restart. */
export class Agents {
  readonly #folders: string[];
  #traits = { readAt: -Infinity, byId: new Map<string, Traits>() };

  /** A file in an earlier folder takes the place of the same file in a later one. */
  constructor(folders: string[]) {
    this.#folders = folders;
  }

  /** A broken one is listed with its reason. */
  list(): AgentSummary[] {
    return this.#ids().map((id) => {
      try {
        const { kind, name, description, tools } = this.#read(id);
        return { id, kind, name, description, tools, valid: true, problem: null };
      } catch (error) {
        if (!(error instanceof BerthError)) throw error;
        return {
          id,
          kind: null,
          name: id,
          description: '',
          tools: null,
          valid: false,
          problem: error.message,
        };
      }
    });
  }

  get(id: string): Agent {
    const ids = this.#ids();
    if (!ids.includes(id.toLowerCase())) {
      throw new BerthError('not_found', `There is no agent ${JSON.stringify(id)} (${suggest(id, ids)})`);
    }
    try {
      return this.#read(id.toLowerCase());
    } catch (error) {
      throw broken(id, error);
    }
  }

  /**
   * Every tool call asks, so an answer is kept for a second. An agent that is not defined here has no limits;
   * one whose limits cannot be read is refused.
   */
  traitsOf(id: string): Traits {
    if (performance.now() - this.#traits.readAt > TRAITS_MS)
      this.#traits = { readAt: performance.now(), byId: new Map() };
    const { byId } = this.#traits;
    try {
      const traits =
        byId.get(id) ?? traitsIn(readFrontMatter(this.#text(id, 'AGENT.md') ?? '')?.fields ?? new Map());
      byId.set(id, traits);
      return traits;
    } catch (error) {
      throw broken(id, error);
    }
  }

  /** What an MCP client is told. It is no agent, since the client has a prompt of its own. */
  instructions(): Template {
    return compile('<!-- INCLUDE: instructions.md -->', (name) => this.#text('common', name));
  }

  #ids(): string[] {
    const ids = this.#folders.flatMap((folder) =>
      namesIn(folder).filter((name) =>
        statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory(),
      ),
    );
    return [...new Set(ids.map((id) => id.toLowerCase()))]
      .filter((id) => !id.startsWith('.') && !NOT_AGENTS.includes(id))
      .sort();
  }

  #read(id: string): Agent {
    const text = this.#text(id, 'AGENT.md');
    if (text === undefined) throw new BerthError('invalid_input', 'Its folder has no AGENT.md.');
    const { fields, body } = readFrontMatter(text) ?? { fields: new Map<string, unknown>(), body: text };
    return {
      id,
      name: lineOf(fields.get('name')) || id,
      description: lineOf(fields.get('description')),
      tools: fields.has('tools') ? listOf(fields.get('tools')).map(knownTool) : null,
      ...traitsIn(fields),
      ...dutiesIn(fields),
      ...(id === 'system' && { kind: 'system' }),
      template: compile(body, (name) => this.#text('common', name)),
    };
  }

  #text(folder: string, name: string): string | undefined {
    const file = this.#folders.map((top) => entryOf(entryOf(top, folder), name)).find(Boolean);
    if (!file) return undefined;
    try {
      const text =
        statSync(file).size <= 4 * LIMITS.agentCharacters ? decodeFile(readFileSync(file)) : undefined;
      if (text !== undefined) return text.replace(/\r\n?/g, '\n');
    } catch (error) {
      throw new BerthError('invalid_input', `${folder}/${name} cannot be read (${systemCode(error)}).`);
    }
    throw new BerthError('invalid_input', `${folder}/${name} is not text, or is far too long.`);
  }
}

export function hasTool({ tools }: Pick<Agent, 'tools'>, name: string): boolean {
  return tools?.some((pattern) => namesTool(pattern, name)) ?? true;
}

function broken(id: string, error: unknown): unknown {
  if (!(error instanceof BerthError)) return error;
  return new BerthError('invalid_input', `The agent ${id} is broken; tell an admin. ${error.message}`);
}

function knownTool(name: string): string {
  const known: string[] = TOOLS.map((tool) => tool.name);
  if (known.includes(name) || namesConnectorTools(name)) return name;
  throw new BerthError(
    'invalid_input',
    `tools: there is no ${JSON.stringify(name)} (${suggest(name, known)})`,
  );
}

/** Whatever its letter case. */
function entryOf(folder: string | undefined, name: string): string | undefined {
  const found = folder && namesIn(folder).find((each) => each.toLowerCase() === name.toLowerCase());
  return found && join(folder, found);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) return [];
    throw error;
  }
}

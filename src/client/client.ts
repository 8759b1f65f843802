import type { ExecEvent, ExecSignal } from '../http/routes/exec.ts';
import type { BuildEvent, ImageStatus } from '../http/routes/image.ts';
import type { ToolInput, ToolName, ToolOutput } from '../tools/list.ts';
import type { ToolDescription } from '../tools/pipeline.ts';
import { accountsApi } from './accounts.ts';
import { appsApi } from './apps.ts';
import { chatApi } from './chat.ts';
import { computersApi } from './computers.ts';
import { connectorsApi } from './connectors.ts';
import { filesApi } from './files.ts';
import { type CallOptions, headersOf, type Identity } from './headers.ts';
import { isolationApi } from './isolation.ts';
import { memoryApi } from './memory.ts';
import { modelsApi } from './models.ts';
import { packagesApi } from './packages.ts';
import { policyApi } from './policy.ts';
import { schedulesApi } from './schedules.ts';
import { secretsApi } from './secrets.ts';
import { sharingApi } from './sharing.ts';
import { skillsApi } from './skills.ts';
import { snapshotsApi } from './snapshots.ts';
import { terminalsApi } from './terminals.ts';
import { type Abortable, either, path, Transport } from './transport.ts';

export interface ClientOptions extends Identity, CallOptions {
  url: string;
}

type Subject = string | { appUserId: string } | { groupChat: string };

export interface Client extends ReturnType<typeof api> {
  /** The same client acting for a username, or for the calling app's own id of a user or a group chat. */
  as(user: Subject): Client;
  /** The same client with more options. A signal joins the one that it has. */
  with(options: CallOptions): Client;
}

export function createClient(options: ClientOptions): Client {
  return {
    ...api(new Transport(options.url, headersOf(options), options.signal)),
    as: (who) =>
      createClient({
        ...options,
        user: undefined,
        appUserId: undefined,
        groupChat: undefined,
        ...identityOf(who),
      }),
    with: ({
      signal,
      agent = options.agent,
      conversation = options.conversation,
      sandbox = options.sandbox,
    }) => createClient({ ...options, agent, conversation, sandbox, signal: either(options.signal, signal) }),
  };
}

/** A missing name becomes an empty one and is refused, or the call would run as the key's own user. */
function identityOf(who: Subject): Identity {
  if (typeof who !== 'object' || who === null) return { user: who ?? '' };
  return 'groupChat' in who ? { groupChat: who.groupChat ?? '' } : { appUserId: who.appUserId ?? '' };
}

function api(http: Transport) {
  return {
    ...accountsApi(http),
    ...appsApi(http),
    ...chatApi(http),
    ...computersApi(http),
    ...connectorsApi(http),
    ...filesApi(http),
    ...isolationApi(http),
    ...memoryApi(http),
    ...modelsApi(http),
    ...policyApi(http),
    ...packagesApi(http),
    ...schedulesApi(http),
    ...secretsApi(http),
    ...sharingApi(http),
    ...skillsApi(http),
    ...snapshotsApi(http),
    ...terminalsApi(http),

    ready: () => http.json<{ status: 'ready' }>('GET', '/readyz'),

    image: {
      status: () => http.json<ImageStatus>('GET', '/v1/image'),
      build: () => http.events<BuildEvent>('/v1/image/build', 'done'),
      refresh: () => http.events<BuildEvent>('/v1/image/refresh', 'done'),
    },

    tools: {
      list: () => http.json<{ tools: ToolDescription[] }>('GET', '/v1/tools'),
      call: <Name extends ToolName>(name: Name, json: ToolInput<Name>, { signal }: Abortable = {}) =>
        http.json<ToolOutput<Name>>('POST', path`/v1/tools/${name}`, { json, signal }),
    },

    exec: {
      /** Runs a command with live, uncut output. Leaving the loop early ends the command. */
      async *stream(
        json: ToolInput<'execute_cmd'>,
        { signal }: Abortable = {},
      ): AsyncGenerator<ExecEvent<Uint8Array>> {
        for await (const event of http.events<ExecEvent>('/v1/exec', 'exit', { json, signal })) {
          yield 'data' in event ? { type: event.type, data: fromBase64(event.data) } : event;
        }
      },
      write: (id: string, body: Uint8Array, { close, signal }: Abortable & { close?: boolean } = {}) =>
        http.json<object>('POST', path`/v1/exec/${id}/stdin`, { body, query: { close }, signal }),
      signal: (id: string, signal: ExecSignal) =>
        http.json<object>('POST', path`/v1/exec/${id}/signal`, { json: { signal } }),
    },
  };
}

function fromBase64(text: string): Uint8Array {
  if (typeof Buffer !== 'undefined') return Buffer.from(text, 'base64');
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

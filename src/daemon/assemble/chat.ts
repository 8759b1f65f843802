import type { Keys } from '../../accounts/keys.ts';
import type { Writers } from '../../accounts/writers.ts';
import { Composer } from '../../chat/compose.ts';
import { Backlog } from '../../chat/groups/backlog.ts';
import { ChatWithGroups } from '../../chat/groups/chat.ts';
import { Asker } from '../../chat/models/asker.ts';
import { Embeddings } from '../../chat/models/embeddings.ts';
import { Models } from '../../chat/models/models.ts';
import { providerFetch } from '../../chat/models/network.ts';
import { Providers } from '../../chat/models/providers.ts';
import { Tester } from '../../chat/models/tester.ts';
import { UsageLedger } from '../../chat/models/usage.ts';
import { OpenTurns } from '../../chat/open-turns.ts';
import { Relay } from '../../chat/relay/relay.ts';
import { ConversationStore } from '../../chat/store.ts';
import { SystemAgent } from '../../chat/system-agent.ts';
import { Turns } from '../../chat/turns.ts';
import { type BerthError, publicError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import { openAiRoutes } from '../../http/openai/routes.ts';
import type { Route } from '../../http/route.ts';
import { chatChoiceRoutes } from '../../http/routes/chat-choices.ts';
import { conversationRoutes } from '../../http/routes/conversations.ts';
import { modelRoutes, modelTestRoutes, providerRoutes } from '../../http/routes/models.ts';
import type { CurrentEmbedder } from '../../memory/meaning/embedder.ts';
import type { Approvals } from '../../policy/approvals.ts';
import type { Origin } from '../../policy/origin.ts';
import type { Scrubbing } from '../../policy/scrub-output.ts';
import type { Prompts } from '../../prompt/prompts.ts';
import type { Schedules } from '../../schedules/schedules.ts';
import type { Keyring } from '../../secrets/keyring.ts';
import type { Projects } from '../../sharing/projects.ts';
import type { Audit } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { Delegate } from '../../tools/delegation.ts';
import { assembleDelegation, type ForDelegation } from './delegation.ts';
import { assembleSchedules } from './schedules.ts';

interface Given extends ForDelegation {
  settings: Settings;
  db: Database;
  log: Log;
  audit: Audit;
  certificates: string;
  keyring: Keyring;
  keys: Keys;
  writers: Writers;
  scrubbing: Scrubbing;
  projects: Projects;
  approvals: Approvals;
  prompts: Prompts;
}

export interface Chatting {
  routes: Route[];
  embedder: CurrentEmbedder;
  hasModel(): boolean;
  /** Call it at once when an account or its access has changed. */
  onAccountChange(userId: string): void;
  /** Takes up what the last run left. */
  recover(): void;
  delegate: Delegate;
  schedules: Schedules;
  /** Call it once commands can run. */
  startSchedules(): void;
  close(): void;
}

export function assembleChat(given: Given): Chatting {
  const { settings, db, log, audit, keyring, users, userDatabases, projects, prompts, placement } = given;
  const providers = new Providers(db, keyring.sealer('providers'), providerFetch(given.certificates));
  const models = new Models(db, providers);
  const ledger = new UsageLedger(db);
  const asker = new Asker(providers, ledger);
  const embeddings = new Embeddings(providers, models, ledger);
  const system = new SystemAgent({ asker, models, instructions: () => prompts.ofSystemAgent() });
  const store = new ConversationStore(userDatabases, keyring.sealer('conversations'), ({ id, user_id }) =>
    prompts.forget(user_id, id),
  );

  function explain(failure: unknown): BerthError {
    const error = publicError(failure);
    if (error.code === 'internal') log.error({ err: failure }, 'a step of a conversation failed');
    return error;
  }

  const turns = new Turns({
    ...given,
    store,
    openTurns: new OpenTurns(db),
    models,
    asker,
    system,
    rounds: settings.chat_rounds,
    explain,
    userOf: (id) => users.byId(id),
    projectOf: (user, id) => projects.pathOf(user, id),
  });
  const composer = new Composer(given);
  const backlog = new Backlog(db, keyring.sealer('conversations'));
  const chat = new ChatWithGroups({
    ...given,
    backlog,
    explain,
    store,
    turns,
    composer,
    system,
    models,
    stopTask: (id): Promise<void> => delegation.stop(id),
  });
  const requireOwn = (origin: Origin): void => placement.requireOwn(origin);
  const delegation = assembleDelegation({ ...given, store, turns, models });
  const scheduling = assembleSchedules({ ...given, store, turns, models, composer });
  return {
    hasModel: () => models.list().length > 0,
    delegate: delegation.delegate,
    schedules: scheduling.schedules,
    startSchedules: scheduling.start,
    routes: [
      ...scheduling.routes,
      ...delegation.routes,
      ...providerRoutes(providers, audit),
      ...modelRoutes(models, ledger, audit),
      ...modelTestRoutes(new Tester(providers, asker, embeddings), models),
      ...chatChoiceRoutes(given.roster, prompts),
      ...conversationRoutes(chat, requireOwn),
      ...openAiRoutes({
        relay: new Relay({ chat, composer, turns, store }),
        tools: given.pipeline,
        agentsFor: ({ user, newcomer }) => given.roster.ofKind(user ?? newcomer, 'chat'),
        requireOwn,
        explain,
      }),
    ],
    embedder: () => embeddings.current(),
    onAccountChange(userId) {
      turns.onAccountChange(userId);
      scheduling.onAccountChange(userId);
      chat.resume(userId);
    },
    recover() {
      turns.recover();
      chat.resume();
    },
    close() {
      delegation.close();
      chat.close();
      // Second, so that its turns are left as a crash would leave them, and not stopped.
      scheduling.close();
    },
  };
}

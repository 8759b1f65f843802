import type { Users } from '../../accounts/users.ts';
import { BerthError } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import type { Settings } from '../../core/settings.ts';
import type { OpenRequests } from '../../http/open-requests.ts';
import { ChatFolders } from '../../http/open-terminal/chat-folders.ts';
import { Previews } from '../../http/previews/previews.ts';
import type { Route } from '../../http/route.ts';
import { previewRoutes } from '../../http/routes/previews.ts';
import { terminalRoutes } from '../../http/routes/terminals.ts';
import type { Surface } from '../../policy/origin.ts';
import type { Policy } from '../../policy/policy.ts';
import type { User } from '../../policy/principal.ts';
import type { Computer } from '../../runtime/computer.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Terminals } from '../../runtime/terminals/terminals.ts';
import type { Audit } from '../../store/audit.ts';
import type { Pipeline } from '../../tools/pipeline.ts';

interface Given {
  settings: Settings;
  log: Log;
  audit: Audit;
  users: Users;
  runtime: Runtime;
  policy: Policy;
  tools: Pipeline;
  open: OpenRequests;
  variablesFor(caller: { user: User; computer: Computer }): Record<string, string>;
}

interface Live {
  routes: Route[];
  previews: Previews;
  chatFolders: ChatFolders;
  /** Closes what a user's new rules would not have let them open. */
  onNewRules(userId: string): void;
}

/** Terminals and previews. */
export function assembleTerminals(given: Given): Live {
  const { settings, users, runtime, policy, tools, open, variablesFor } = given;
  const terminals = new Terminals(settings.terminal_keep_seconds);
  const previews = new Previews(given);
  const chatFolders = new ChatFolders();
  const computerOf = (user: User): Computer => runtime.computer(user.id);
  const variablesOf = (user: User) => variablesFor({ user, computer: computerOf(user) });
  return {
    routes: [
      ...terminalRoutes({ ...given, terminals, chatFolders, computerOf, variablesOf }),
      ...previewRoutes({ ...given, previews, computerOf }),
    ],
    previews,
    chatFolders,
    onNewRules(userId) {
      const user = users.byId(userId);
      const runsOn = (surface: Surface) => user && policy.offers(user, tools.find('execute_cmd'), surface);
      if (!runsOn('http') || !runsOn('web')) previews.close(userId);
      if (runsOn('terminal')) return;
      open.endRefused(({ admitted }) => admitted.user?.id === userId);
      const why = new BerthError(
        'forbidden',
        'Your security group no longer allows terminals. Ask an admin.',
      );
      for (const { id } of terminals.list(userId)) terminals.close(userId, id, why);
    },
  };
}

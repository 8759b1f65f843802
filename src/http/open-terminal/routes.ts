import type { Prompts } from '../../prompt/prompts.ts';
import type { Pipeline } from '../../tools/pipeline.ts';
import type { Route } from '../route.ts';
import { Chat, type ChatOf } from './chat.ts';
import type { ChatFolders } from './chat-folders.ts';
import { commandOperations } from './commands.ts';
import { discoveryRoutes } from './discovery.ts';
import { fileOperations } from './files.ts';
import { searchOperations } from './searches.ts';
import { sidebarRoutes } from './sidebar.ts';
import { transferRoutes } from './transfers.ts';

/** What Open WebUI expects of a terminal connection. */
export function openTerminalRoutes(tools: Pipeline, prompts: Prompts, folders: ChatFolders): Route[] {
  const chatOf: ChatOf = (request) => new Chat(tools, folders, request);
  const operations = [...commandOperations(chatOf), ...fileOperations(chatOf), ...searchOperations(chatOf)];
  return [
    ...discoveryRoutes(operations, tools, prompts),
    ...operations.map(({ route }) => route),
    ...sidebarRoutes(chatOf),
    ...transferRoutes(chatOf),
  ];
}

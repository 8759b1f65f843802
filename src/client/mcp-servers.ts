import type { ConnectorDefinition } from '../connectors/definition.ts';
import { ApiError } from './errors.ts';

/** Settings of other MCP clients that mean nothing here. Any other unknown key is the daemon's to refuse. */
const FOREIGN = ['type', 'transport', 'disabled', 'autoApprove', 'alwaysAllow'];

/** A definition as it is, or one server of the `mcpServers` snippet that a server's README gives. */
export function definitionIn(file: unknown, name: string): ConnectorDefinition {
  const entries = Object.entries(serversIn(file) ?? { [name]: file });
  const found =
    entries.length === 1 ? entries[0] : entries.find(([key]) => key.toLowerCase() === name.toLowerCase());
  if (!found) {
    const names = entries.map(([key]) => JSON.stringify(key)).join(', ') || 'none';
    throw invalid(`The file has no server named ${name}. It has: ${names}.`);
  }
  const server: Record<string, unknown> = Object(found[1]);
  if ((server.type ?? server.transport) === 'sse')
    throw invalid("Berth speaks Streamable HTTP, not SSE. Look for the server's /mcp address.");
  return Object.fromEntries(Object.entries(server).filter(([key]) => !FOREIGN.includes(key)));
}

/** By name. A bare definition has none. */
export function serversIn(file: unknown): object | undefined {
  const { mcpServers, servers = mcpServers } = Object(file);
  return servers ?? undefined;
}

function invalid(message: string): ApiError {
  return new ApiError({ code: 'invalid_input', message });
}

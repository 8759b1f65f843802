import { shellWord } from '../core/shell.ts';

interface Snippet {
  /** It brings users of its own, and usually runs in a container. */
  hasUsers: boolean;
  /** Where the settings go. */
  place: string;
  settings(url: string, key: string): string | Promise<string>;
}

export const SNIPPETS = {
  'open-webui': {
    hasUsers: true,
    place:
      'In Open WebUI, add a connection under Admin Settings > Integrations > Open Terminal, and give your users access to it:',
    settings: (url, key) => `URL:  ${url}/open-terminal\nAuth: Bearer\nKey:  ${key}`,
  },
  librechat: {
    hasUsers: true,
    place: 'Add this to librechat.yaml, and restart LibreChat:',
    settings: async (url, key) =>
      (await import('yaml'))
        .stringify({
          mcpSettings: { allowedAddresses: [hostAndPort(url)] },
          mcpServers: {
            berth: {
              type: 'streamable-http',
              url: `${url}/mcp`,
              headers: { Authorization: `Bearer ${key}`, 'X-User-Id': '{{LIBRECHAT_USER_ID}}' },
              requiresOAuth: false,
              serverInstructions: true,
            },
          },
        })
        .trimEnd(),
  },
  'claude-code': {
    hasUsers: false,
    place: 'Run this where Claude Code is installed:',
    settings: (url, key) =>
      `claude mcp add --transport http --scope user berth ${shellWord(`${url}/mcp`)} --header "Authorization: Bearer ${key}"`,
  },
  cursor: {
    hasUsers: false,
    place: 'Add this to ~/.cursor/mcp.json:',
    settings: (url, key) =>
      JSON.stringify(
        { mcpServers: { berth: { url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } } } },
        null,
        2,
      ),
  },
} satisfies Record<string, Snippet>;

function hostAndPort(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

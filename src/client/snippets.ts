interface Snippet {
  /** It brings users of its own, and usually runs in a container. */
  hasUsers: boolean;
  /** Where the settings go. */
  place: string;
  settings(url: string, key: string): string;
}

/** What to give each kind of app, for `berth connect` and the web app. */
export const SNIPPETS = {
  'claude-code': {
    hasUsers: false,
    place: 'Run this where Claude Code is installed:',
    settings: (url, key) =>
      `claude mcp add --transport http --scope user berth ${quoted(`${url}/mcp`)} --header "Authorization: Bearer ${key}"`,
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
  mcp: {
    hasUsers: false,
    place: 'In the app, add an MCP server with these settings:',
    settings: (url, key) =>
      `Transport: Streamable HTTP\nURL:       ${url}/mcp\nHeader:    Authorization: Bearer ${key}`,
  },
  openai: {
    hasUsers: false,
    place: 'In the app, add an OpenAI-compatible provider with these settings:',
    settings: (url, key) => `Base URL: ${url}/v1\nAPI key:  ${key}\nModel:    assistant`,
  },
  cli: {
    hasUsers: false,
    place: 'Run this where the berth command is installed:',
    settings: (url, key) =>
      `export BERTH_URL=${quoted(url)}\nexport BERTH_API_KEY=${key}\nberth exec uname -a`,
  },
  curl: {
    hasUsers: false,
    place: 'Run this in a terminal:',
    settings: (url, key) =>
      [
        `curl ${quoted(`${url}/v1/tools/list_files`)}`,
        `-H "Authorization: Bearer ${key}"`,
        `-H "Content-Type: application/json" -d '{"path": "~"}'`,
      ].join(' \\\n  '),
  },
  'open-webui': {
    hasUsers: true,
    place:
      'In Open WebUI, add a connection under Admin Settings > Integrations > Open Terminal, and give your users access to it:',
    settings: (url, key) => `URL:  ${url}/open-terminal\nAuth: Bearer\nKey:  ${key}`,
  },
  librechat: {
    hasUsers: true,
    place: 'Add this to librechat.yaml, and restart LibreChat:',
    settings: (url, key) => `mcpSettings:
  allowedAddresses:
    - "${hostAndPort(url)}"
mcpServers:
  berth:
    type: streamable-http
    url: ${url}/mcp
    headers:
      Authorization: Bearer ${key}
      X-User-Id: "{{LIBRECHAT_USER_ID}}"
    requiresOAuth: false
    serverInstructions: true`,
  },
} satisfies Record<string, Snippet>;

export type SnippetName = keyof typeof SNIPPETS;

/** A shell would take the brackets of an IPv6 address for a pattern. */
function quoted(url: string): string {
  return /^[\w:./-]+$/.test(url) ? url : `'${url.replaceAll("'", '%27')}'`;
}

function hostAndPort(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
}

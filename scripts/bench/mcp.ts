import type { Berth } from '../../test/support/berth.ts';
import { docker, expectText, send } from './callers.ts';
import { compare, type Row } from './measure.ts';
import { addPerson } from './people.ts';

const CALL = { name: 'execute_cmd', arguments: { command: 'echo hi' } };
const NEWEST = '2026-07-28';
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': NEWEST,
  'io.modelcontextprotocol/clientInfo': { name: 'bench', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
};

export async function* mcpBenchmarks(berth: Berth): AsyncGenerator<Row> {
  const { key, container } = await addPerson(berth);
  for (const revision of [NEWEST, '2025-11-25']) {
    const params = revision === NEWEST ? { ...CALL, _meta: ENVELOPE } : CALL;
    const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-protocol-version': revision,
      'mcp-method': body.method,
      'mcp-name': CALL.name,
    };
    const sides = {
      berth: () => expectText(send(`${berth.url}/mcp`, key, 'POST', body, headers), '"stdout":"hi\\n"'),
      baseline: () => expectText(docker('exec', container, 'echo', 'hi'), 'hi'),
    };
    yield {
      work: `Warm echo over MCP ${revision}, 25 in a row`,
      baseline: 'docker exec',
      target: { faster: 10 },
      ...(await compare(sides, { rounds: 40, repeat: 25 })),
    };
  }
}

import type { Berth } from '../support/berth.ts';

/** Calls the dialect as Open WebUI does: by operation, from the spec, with Python's spelling of each argument. */
export class OpenWebUi {
  readonly #berth: Berth;
  readonly #headers: Record<string, string>;

  constructor(berth: Berth, headers: Record<string, string>) {
    this.#berth = berth;
    this.#headers = headers;
  }

  with(headers: Record<string, string>): OpenWebUi {
    return new OpenWebUi(this.#berth, { ...this.#headers, ...headers });
  }

  raw(method: string, path: string, body?: RequestInit['body'], headers = {}): Promise<Response> {
    return this.#berth.fetch(method, `/open-terminal${path}`, {
      body,
      headers: { ...this.#headers, ...headers },
    });
  }

  /** A refusal comes back as `{http, detail}`. */
  async json(method: string, path: string, json?: object) {
    const response = await this.raw(method, path, json && JSON.stringify(json));
    return response.ok ? response.json() : { http: response.status, ...(await response.json()) };
  }

  async operations() {
    const { paths } = await (await this.#berth.fetch('GET', '/open-terminal/openapi.json')).json();
    return Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        path,
        method: method.toUpperCase(),
        ...operation,
      })),
    );
  }

  async tool(name: string, args: Record<string, unknown> = {}) {
    const { path, method, parameters, requestBody } = (await this.operations()).find(
      ({ operationId }) => operationId === name,
    );
    const query = parameters
      .filter((parameter) => parameter.in === 'query' && parameter.name in args)
      .map(({ name }) => [name, python(args[name])]);
    const url = `${path.replace(/\{(\w+)\}/, (_, name) => args[name])}?${new URLSearchParams(query)}`;
    return this.json(method, url, method === 'GET' ? undefined : requestBody ? args : {});
  }
}

function python(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map((each) => `'${each}'`).join(', ')}]`;
  return { true: 'True', false: 'False' }[String(value)] ?? String(value);
}

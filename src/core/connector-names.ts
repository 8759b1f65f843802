/** With no two underscores in a row, so that a tool's name splits in one way only. */
export const CONNECTOR_NAME = /^(?=.{1,24}$)[a-z][a-z0-9]*([_-][a-z0-9]+)*$/;

/** No builtin tool has this in its name. */
export const JOINT = '__';

/** The connector that a tool's name, or a pattern such as `github__*`, belongs to. */
export function connectorOf(tool: string): string | undefined {
  const at = tool.indexOf(JOINT);
  return at > 0 ? tool.slice(0, at) : undefined;
}

/** `github__create_issue`, or `github__*` for all of a connector's tools. */
export function namesConnectorTools(text: string): boolean {
  return CONNECTOR_NAME.test(connectorOf(text) ?? '') && /^[\w-]{1,24}?__(\*|[\w-]+)$/.test(text);
}

export type { ToolInput, ToolName, ToolOutput } from '../tools/list.ts';
export { type Client, type ClientOptions, createClient } from './client.ts';
export { ApiError } from './transport.ts';

export type { Conversation } from '../chat/chat.ts';
export type { Delegation } from '../chat/delegation/history.ts';
export type { ChatEvent } from '../chat/feed.ts';
export type { Attachment, Message } from '../chat/messages.ts';
export type { AvailableModel, Model, Provider } from '../chat/models/model.ts';
export type { ModelVerdict } from '../chat/models/tester.ts';
export type { ExecEvent } from '../http/routes/exec.ts';
export type { ToolInput, ToolName, ToolOutput } from '../tools/list.ts';
export { type Client, type ClientOptions, createClient } from './client.ts';
export {
  ApiError,
  type ApiErrorCode,
  type ApprovalDetails,
  type ErrorDetails,
  isApiError,
} from './errors.ts';
export type { CallOptions } from './headers.ts';
export { type OpenAiMessage, type OpenAiToolCall, type OpenAiTools, openAiTools } from './openai.ts';
export { PROVIDER_PRESETS, type ProviderPreset } from './presets.ts';
export type { AttachedTerminal, AttachOptions } from './terminals.ts';
export type { Outcome, ToolboxOptions } from './toolbox.ts';

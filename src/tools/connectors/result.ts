import type { Answer } from '../../connectors/connection.ts';
import { jsonOf } from '../../connectors/json.ts';
import { clip } from '../../core/clip.ts';
import { LIMITS } from '../../core/limits.ts';
import { kindOf } from '../../files/text/kinds.ts';
import { wrapUntrusted } from '../fetch/untrusted.ts';
import type { ToolResult } from '../tool.ts';

export interface ConnectorData {
  /** Its text, without the markers. */
  content: string;
  /** The server's `structuredContent`. Null if it has none, or too much. */
  structured: unknown;
  /** The tool says that it failed. */
  is_error: boolean;
  truncated: boolean;
}

type Images = NonNullable<ToolResult['images']>;

const SHOWN_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MOST = LIMITS.connectorResultCharacters;
// Cleaned beyond the cut, so that no secret is split by it.
const CLEANED = MOST + LIMITS.connectorDefinitionBytes;

/** Every answer becomes a reply here, so none goes out unscrubbed or unbounded. */
export function connectorResult(
  connector: string,
  answer: Answer,
  clean: (text: string) => string,
): ToolResult<ConnectorData> {
  const images: Images = [];
  const json = jsonOf(answer.structuredContent) ?? '';
  const whole = (answer.content ?? []).map((block) => textOf(block, images)).join('\n') || json;
  const cleaned = clean(whole.slice(0, CLEANED));
  const truncated = whole.length > CLEANED || cleaned.length > MOST;
  const content = clip(cleaned, MOST);
  const is_error = answer.isError === true;
  const lines = [
    is_error && '[The tool failed.]',
    content ? wrapUntrusted(content, `the connector ${connector}`) : '[No output.]',
    truncated && `[Cut from ${whole.length} characters. Ask for less at a time.]`,
  ];
  return {
    text: lines.filter(Boolean).join('\n'),
    data: { content, structured: json.length <= MOST ? parsed(json, clean) : null, is_error, truncated },
    ...(images.length > 0 && { images }),
  };
}

function textOf(block: Answer['content'][number], images: Images): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
      return takeImage(block.data, images);
    case 'resource_link':
      return `[Link: ${block.name}, ${block.uri}]`;
    case 'resource':
      if ('text' in block.resource) return `[${block.resource.uri}]\n${block.resource.text}`;
      return block.resource.mimeType?.startsWith('image/')
        ? takeImage(block.resource.blob, images)
        : `[Binary data is left out: ${block.resource.uri}]`;
    default:
      return `[Content of the type ${block.type} is left out.]`;
  }
}

/** By its bytes, since a provider refuses the whole request over an image that is not what it claims. */
function takeImage(base64: string, images: Images): string {
  if (images.length >= LIMITS.connectorImages) return '[An image is left out: there are too many.]';
  const bytes = Buffer.from(base64, 'base64');
  if (bytes.length > LIMITS.imageBytes) return '[An image is left out: it is too large.]';
  const kind = kindOf('', bytes.subarray(0, 4096), false);
  if (kind.is !== 'image' || !SHOWN_TYPES.includes(kind.mimeType))
    return '[An image is left out: it is not PNG, JPEG, GIF or WebP.]';
  return `[Image ${images.push({ mime_type: kind.mimeType, data: bytes.toString('base64') })}]`;
}

/** Keys are texts too. */
function parsed(json: string, clean: (text: string) => string): unknown {
  try {
    return JSON.parse(json.replace(/"(?:[^"\\]|\\.)*"/g, (text) => JSON.stringify(clean(JSON.parse(text)))));
  } catch {
    return null;
  }
}

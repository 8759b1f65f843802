import type { ChatEvent, Message } from '../../client/index.ts';

export interface LiveCall {
  output: string;
  approval?: string;
}

/** What a turn has shown that is not stored yet. */
export interface Live {
  text: string;
  reasoning: string;
  doing: 'working' | 'compacting' | 'retrying';
  calls: Record<string, LiveCall | undefined>;
}

export interface Progress {
  messages: Message[];
  /** Undefined while no turn runs. */
  live?: Live;
}

export const BEGUN: Live = { text: '', reasoning: '', doing: 'working', calls: {} };

export function advance({ messages, live = BEGUN }: Progress, event: ChatEvent): Progress {
  const change = (part: Partial<Live>): Progress => ({
    messages,
    live: { ...live, doing: 'working', ...part },
  });
  const changeCall = (id: string, part: Partial<LiveCall>): Progress =>
    change({ calls: { ...live.calls, [id]: { output: '', ...live.calls[id], ...part } } });
  switch (event.type) {
    case 'message': {
      const { message } = event;
      const earlier = messages.filter(({ seq }) => seq < message.seq);
      return { messages: [...earlier, message], live: message.role === 'tool' ? live : BEGUN };
    }
    case 'text':
    case 'reasoning':
      return change({ [event.type]: live[event.type] + event.delta });
    case 'retry':
      return change({ text: '', reasoning: '', doing: 'retrying' });
    case 'compacting':
      return change({ doing: 'compacting' });
    case 'call':
      return changeCall(event.call_id, { approval: undefined });
    case 'output':
      return changeCall(event.call_id, { output: (live.calls[event.call_id]?.output ?? '') + event.delta });
    case 'approval':
      return changeCall(event.call_id, { approval: event.approval_id });
    case 'done':
      return { messages };
  }
}

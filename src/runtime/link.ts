import { z } from 'zod';
import type { ByteStream } from '../engine/engine.ts';
import { Channel, type ChannelEvents } from './channel/channel.ts';
import { readFinished, type SavedResults } from './saved-results.ts';

const busySchema = z.object({ busy: z.boolean() });

/** The daemon's hold on one computer's container: the channel, and whether new calls may use it. */
export class Link {
  readonly savedResults: SavedResults;
  readonly #dial: (containerId: string) => ByteStream;
  readonly #events: ChannelEvents;
  #held: { containerId: string; channel: Channel } | undefined;
  #admitting = false;

  constructor(dial: (containerId: string) => ByteStream, events: ChannelEvents, savedResults: SavedResults) {
    this.savedResults = savedResults;
    this.#dial = dial;
    this.#events = events;
  }

  /** The channel, if a reconcile has found its container fit for commands. */
  get admitted(): Channel | undefined {
    return this.#admitting && this.#held?.channel.open ? this.#held.channel : undefined;
  }

  get containerId(): string | undefined {
    return this.#held?.containerId;
  }

  /** True if the channel ended, and not by Berth's doing. */
  get broken(): boolean {
    return this.#held?.channel.open === false;
  }

  /** False once Berth has let go of the container. With a broken channel, that may still be running. */
  get connected(): boolean {
    return this.#held !== undefined;
  }

  admit(): void {
    this.#admitting = true;
  }

  /** Calls under way go on; new ones wait for a reconcile. */
  suspend(): void {
    this.#admitting = false;
  }

  async connect(containerId: string): Promise<Channel> {
    if (this.#held?.containerId === containerId && this.#held.channel.open) return this.#held.channel;
    this.close('The computer was replaced.');
    let greeted = false;
    const channel = new Channel(this.#dial(containerId), {
      // Until the guest has answered, a failure is the running reconcile's to handle.
      onStall: () => greeted && this.#events.onStall(),
      onBreak: (cause) => greeted && this.#events.onBreak(cause),
    });
    this.#held = { containerId, channel };
    try {
      await channel.call({ op: 'ping' });
    } catch (error) {
      channel.close('The guest did not start.');
      throw error;
    }
    greeted = true;
    return channel;
  }

  async isIdle(): Promise<boolean> {
    const channel = this.#held?.channel;
    if (!channel?.open || channel.calls > 0) return false;
    return !busySchema.parse(await channel.call({ op: 'busy' })).busy;
  }

  /** True if the container can go without harm. It then stays so, because no new call is admitted. */
  async retireIfIdle(containerId: string): Promise<boolean> {
    const channel = await this.connect(containerId);
    this.suspend();
    if (!(await this.isIdle())) return false;
    this.savedResults.add(await readFinished((request) => channel.call(request)));
    return true;
  }

  close(why: string): void {
    this.suspend();
    this.#held?.channel.close(why);
    this.#held = undefined;
  }
}

import type { ProviderDefinition, Purpose } from '../../../chat/models/model.ts';
import type { Model, ModelVerdict } from '../../../client/index.ts';
import { berth } from '../../api.ts';

export const SMALLEST_CONTEXT = 2048;

/** A provider that is there, or with `definition` one to make, under this name or the next that is free. */
export interface Source {
  name: string;
  definition?: ProviderDefinition;
}

export interface Wanted {
  name: string;
  purpose: Purpose;
  context_tokens?: number;
}

/** A new provider stays only if `work` gave it a model, so that a wrong key or address leaves nothing behind. */
export async function usingSource<Result>(
  { name, definition }: Source,
  work: (provider: string) => Promise<Result>,
): Promise<Result> {
  if (!definition) return work(name);
  const taken = (await berth.providers.list()).providers.map((each) => each.name);
  let free = name;
  for (let count = 2; taken.includes(free); count++) free = `${name}-${count}`;
  await berth.providers.set(free, definition);
  try {
    return await work(free);
  } finally {
    const { models } = await berth.models.list();
    if (!models.some(({ provider }) => provider === free)) await berth.providers.delete(free);
  }
}

/** Adding one again updates it. The same name at another provider, or for another purpose, is another model. */
export async function saveModel(provider: string, wanted: Wanted, { listed }: ModelVerdict): Promise<Model> {
  const { name, purpose } = wanted;
  const { models } = await berth.models.list();
  const before = models.find(
    (each) => each.provider === provider && each.name === name && each.purpose === purpose,
  );
  const plain = name.replace(/[^!-~]+/g, '-').slice(-80);
  let id = before?.id ?? plain;
  for (let count = 2; !before && models.some((each) => each.id === id); count++) id = `${plain}-${count}`;
  const told = listed?.context_tokens;
  return berth.models.set(id, {
    provider,
    name,
    purpose,
    context_tokens:
      wanted.context_tokens ?? (told ? Math.max(told, SMALLEST_CONTEXT) : before?.context_tokens),
    max_output_tokens: before?.max_output_tokens,
    takes: listed?.takes ?? before?.takes,
  });
}

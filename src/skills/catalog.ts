import { BerthError } from '../core/errors.ts';
import { suggest } from '../core/validate.ts';
import { HOME } from '../namespace/paths.ts';
import { rank } from './ranking.ts';
import type { Found, Skill, SkillScope } from './skill.ts';
import type { Inventory } from './tree.ts';

export interface Layer {
  scope: SkillScope;
  /** Where the user sees this tree. */
  path: string;
  inventory: Inventory;
}

/** The skills that one user has at one moment. A working skill hides those of its id in the later layers. */
export class Catalog {
  readonly #layers: Layer[];
  readonly #hides: (path: string) => boolean;

  constructor(layers: Layer[], hides: (path: string) => boolean = () => false) {
    this.#layers = layers;
    this.#hides = hides;
  }

  /** Leaves out the skills whose SKILL.md a rule denies. They shadow nothing, since nobody could use them. */
  without(hides: (path: string) => boolean): Catalog {
    return new Catalog(this.#layers, hides);
  }

  /** All of them, broken and shadowed too, by priority and then by id. */
  list(): Skill[] {
    return this.#layers.flatMap((layer) =>
      [...layer.inventory.values()]
        .filter(({ id }) => this.#in(layer, id))
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map((found) => this.#describe(layer, found)),
    );
  }

  search(query: string, limit: number): (Skill & { score: number })[] {
    const layers = this.#layers;
    const inventories = layers.map(({ inventory }) => inventory);
    const ranked = rank(inventories, query, limit, (tree, { id }) => this.#winner(id) === layers[tree]);
    return ranked.flatMap(({ tree, skill, score }) =>
      layers[tree] ? { ...this.#describe(layers[tree], skill), score: Number(score.toFixed(3)) } : [],
    );
  }

  /** The skill in use under this id. */
  get(id: string): { skill: Skill; found: Found } {
    const layer = this.#winner(id) ?? this.#layers.find((each) => this.#in(each, id));
    const found = layer?.inventory.get(id);
    if (!layer || !found) {
      throw noSuchSkill(
        id,
        this.list().map((skill) => skill.id),
      );
    }
    if (found.problem) throw new BerthError('invalid_input', `That skill is broken. ${found.problem}`);
    return { skill: this.#describe(layer, found), found };
  }

  find(scope: SkillScope, id: string): Skill | undefined {
    const layer = this.#layers.find((each) => each.scope === scope);
    const found = layer?.inventory.get(id);
    return layer && found && this.#describe(layer, found);
  }

  #describe(layer: Layer, { id, name, file, description, problem, source }: Found): Skill {
    const winner = this.#winner(id);
    const isShadowed = winner && this.#layers.indexOf(winner) < this.#layers.indexOf(layer);
    return {
      id,
      name: name || id,
      scope: layer.scope,
      path: `${layer.path}/${id}`,
      file: `${layer.path}/${id}/${file}`,
      description,
      valid: problem === null,
      problem,
      shadowed_by: isShadowed ? `${winner.path}/${id}` : null,
      source,
    };
  }

  #winner(id: string): Layer | undefined {
    return this.#layers.find((layer) => this.#in(layer, id)?.problem === null);
  }

  #in({ path, inventory }: Layer, id: string): Found | undefined {
    const found = inventory.get(id);
    return found && !this.#hides(`${HOME}/${path}/${id}/${found.file}`) ? found : undefined;
  }
}

export function noSuchSkill(id: string, known: string[], where = ''): BerthError {
  const hint = suggest(id, known);
  const advice = hint.endsWith('?') ? `; ${hint}` : '. List the skills to see their ids and scopes.';
  return new BerthError('not_found', `There is no skill ${JSON.stringify(id.slice(0, 80))}${where}${advice}`);
}

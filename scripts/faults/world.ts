import { join } from 'node:path';
import type { Client } from '../../src/client/index.ts';
import { make } from '../../test/packages/support.ts';
import { Member } from '../../test/support/berth.ts';
import { Person } from './model.ts';
import { PACKAGES, type Place, SPACES, type Space } from './plan.ts';
import type { Rig } from './rig.ts';
import { PATIENCE_MS } from './until.ts';

/** The people of a run and their places, as the model has them and as the daemon does. */
export class World {
  readonly rig: Rig;
  readonly people: Person[] = [];
  readonly #spaceIds = new Map<Space, string>();

  constructor(rig: Rig) {
    this.rig = rig;
  }

  get admin(): Client {
    return this.rig.berth.admin.with({ signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  get project(): { owner: string; slug: string } {
    return { owner: this.person(0).username, slug: 'project' };
  }

  person(index: number): Person {
    const person = this.people[index];
    if (!person) throw new Error(`There is no user ${index}.`);
    return person;
  }

  as(person: Person): Client {
    return this.admin.as(person.username);
  }

  /** As the tools and the shell spell it. */
  path(place: Place): string {
    if (place === 'home') return '/root';
    if (place === 'memory') return '/root/user-memory';
    return place === 'project' ? `/root/projects/${this.project.owner}/project` : `/root/shared/${place}`;
  }

  onHost(person: Person, place: 'home' | Space, name: string): string {
    const { data } = this.rig;
    return join(
      place === 'home' ? data.home(person.id) : data.spaceFiles(String(this.#spaceIds.get(place))),
      name,
    );
  }

  async populate(users: number): Promise<void> {
    const owner = await this.#addPerson();
    for (const space of SPACES) {
      const { id } = await (space === 'project'
        ? this.as(owner).projects.create({ name: space })
        : this.admin.folders.create(space));
      this.#spaceIds.set(space, id);
    }
    owner.access.project.apply(() => 'write', true);
    const sources = await this.#makePackages(owner);
    while (this.people.length < users) {
      const { files } = this.as(await this.#addPerson());
      for (const [path, bytes] of sources) await files.upload(path, bytes);
    }
  }

  async #addPerson(): Promise<Person> {
    const { id, username } = await this.admin.users.create({ username: `user${this.people.length}` });
    const person = new Person(this.people.length, id, username);
    this.people.push(person);
    await this.as(person).files.makeFolder('ran');
    return person;
  }

  async #makePackages(maker: Person): Promise<Map<string, ArrayBuffer>> {
    const recipes = PACKAGES.map((name) => `${name.startsWith('pip') ? 'wheel' : 'deb'} ${name} 1`);
    const member = new Member(this.rig.berth, maker.username, maker.id);
    const paths = await make(member, `${recipes.join('\n')}\nfind sources .config/pip -type f`);
    const sources = new Map<string, ArrayBuffer>();
    for (const path of paths.split('\n')) {
      sources.set(path, await (await member.client.files.download(path)).arrayBuffer());
    }
    return sources;
  }
}

import { BerthError } from '../core/errors.ts';
import type { Container, Engine, Mount } from './engine.ts';
import type { HostPaths } from './host-paths.ts';

/** So that a new method of the engine that takes mounts does not compile until it is translated here. */
type TakingMounts = {
  [Name in keyof Engine]: Parameters<Engine[Name]> extends [{ mounts: Mount[] }, ...unknown[]] ? Name : never;
}[keyof Engine];

/** An engine that takes and gives the daemon's own paths, so that nothing above it knows of the host's. */
export function withHostPaths(engine: Engine, paths: HostPaths): Engine {
  function outward<Request extends { mounts: Mount[] }>(request: Request): Request {
    const mounts = request.mounts.map((mount) => {
      const source = paths.toHost(mount.source);
      if (!source) {
        const why = `${mount.source} is on no bind mount or volume of Berth's own container. Mount it there first.`;
        throw new BerthError('invalid_input', why);
      }
      return { ...mount, source };
    });
    return { ...request, mounts };
  }

  function inward(container: Container): Container {
    // Marked, since a path of the host may be spelled like one of the daemon's and be another folder.
    const own = (source: string): string => paths.toOwn(source) ?? `host:${source}`;
    return { ...container, mounts: container.mounts.map((each) => ({ ...each, source: own(each.source) })) };
  }

  const translated: Pick<Engine, TakingMounts | 'inspect' | 'list'> = {
    run: async (spec) => engine.run(outward(spec)),
    runHelper: async (helper) => engine.runHelper(outward(helper)),
    openHelper: (helper) => engine.openHelper(outward(helper)),
    inspect: (name) => engine.inspect(name).then((found) => found && inward(found)),
    list: async (label, only) => (await engine.list(label, only)).map(inward),
  };
  return { ...engine, ...translated };
}

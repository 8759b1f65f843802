import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { DataFolder } from '../../core/data-folder.ts';
import { explain } from '../../core/errors.ts';
import { loadSettings, unknownVariables } from '../../core/load-settings.ts';
import { createLog } from '../../core/log.ts';
import { agentOwner } from '../../core/owner.ts';
import { type Settings, settingsSchema } from '../../core/settings.ts';
import { dockerEngine } from '../../engine/docker.ts';
import { listenFailure } from '../../http/server.ts';
import { tryContainers } from '../../runtime/doctor/containers.ts';
import { judgeDataSpace, spaceAt } from '../../runtime/doctor/disk.ts';
import {
  answeringEngine,
  type Finding,
  failure,
  hasFailure,
  ok,
  runChecks,
  silentEngine,
  type Verdict,
  warning,
} from '../../runtime/doctor/findings.ts';
import { fileSystemCheck, inScratch, locksCheck } from '../../runtime/doctor/folder.ts';
import { checkPermissions, nearestExisting } from '../../runtime/doctor/permissions.ts';
import { readCertificates } from '../../runtime/image/recipe.ts';
import { openDatabase } from '../../store/database.ts';
import { SYSTEM_MIGRATIONS } from '../../store/system-schema.ts';
import { assembleComputers } from '../assemble/computers.ts';
import { assembleRecords } from '../assemble/records.ts';
import { checkEngine } from '../preflight.ts';
import { examineDatabase, type ImageFacts } from './stopped-database.ts';

/**
 * The doctor with no daemon. It takes no lock and opens no database of the folder's, so a daemon may start
 * meanwhile. Unless it is `thorough`, it writes nothing there and starts no container.
 */
export async function examineStopped(data: DataFolder, thorough: boolean): Promise<Finding[]> {
  const findings = await runChecks([{ name: 'permissions', run: () => checkPermissions(data) }]);
  const usable = !hasFailure(findings);
  let settings: Settings | undefined;
  function checkSettings(): Verdict {
    const loaded = loadSettings({ flags: {}, env: process.env, file: data.settingsFile });
    readCertificates(loaded.ca_bundle);
    settings = loaded;
    const unknown = unknownVariables(process.env);
    if (unknown.length > 0) return warning(unknown.join('\n'), 'correct or unset it.');
    return ok(`${existsSync(data.settingsFile) ? 'berth.yaml and t' : 'T'}his shell's variables are valid.`);
  }
  findings.push(
    ...(await runChecks([
      fileSystemCheck(data),
      { name: 'disk', run: async () => judgeDataSpace(await spaceAt(nearestExisting(data.root))) },
      ...(usable && thorough ? [locksCheck(data)] : []),
      ...(usable
        ? [
            {
              name: 'settings',
              run: checkSettings,
              fix: 'correct that. `berth serve --help` lists the settings.',
            },
          ]
        : []),
      { name: 'port', run: () => settings && tryPort(settings) },
    ])),
  );
  const stored = usable && thorough ? await examineDatabase(data, settings) : undefined;
  const engine = await dockerEngine.info().then(answeringEngine, silentEngine);
  findings.push(...(stored?.findings ?? []), engine);
  if (!stored || engine.state === 'failure') return findings;
  return [...findings, ...(await tryWithoutDaemon(data, settings ?? settingsSchema.parse({}), stored.image))];
}

async function tryPort({ host, port }: Settings): Promise<Verdict> {
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
    return ok(`${host}:${port} is free.`);
  } catch (error) {
    return failure(`Cannot listen on ${host}:${port}.`, listenFailure(error));
  } finally {
    server.close();
  }
}

/** As an installation of its own, kept in memory, so that it can touch none of the real one's containers. */
function tryWithoutDaemon(real: DataFolder, settings: Settings, facts: ImageFacts): Promise<Finding[]> {
  return inScratch(real, async (scratch) => {
    const log = createLog({ log_level: 'silent' });
    const db = openDatabase(':memory:', SYSTEM_MIGRATIONS);
    const data = new DataFolder(scratch);
    const given = { settings, data, db, log, ...(await checkEngine(data, settings, log)) };
    const records = assembleRecords(given);
    for (const [key, value] of facts) records.meta.set(key, value);
    const owner = agentOwner();
    const { images, runtime, stopTending } = assembleComputers({
      ...given,
      ...records,
      owner,
      certificates: readCertificates(settings.ca_bundle),
      // Its computers are all temporary, so none sleeps or leaves results.
      onSleep() {},
      sealing() {
        throw new Error('The doctor has no keys.');
      },
    });
    try {
      const built = await images.exists();
      const tag = built ? images.tag : await images.previous();
      const unbuilt = `${images.tag} is not built${tag ? `, so ${tag} is tried` : ', so no container was tried'}.`;
      const image = {
        name: 'image',
        ...(built ? ok(`${tag} is built.`) : warning(unbuilt, 'start Berth, which builds it.')),
      };
      return [image, ...(tag ? await tryContainers(runtime, given.data, owner) : [])];
    } finally {
      stopTending();
      await runtime.close();
      db.close();
    }
  }).catch((error: unknown) => [
    {
      name: 'container',
      ...failure(`None could be tried. ${explain(error)}`, 'mend what failed above, and try again.'),
    },
  ]);
}

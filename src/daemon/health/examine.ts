import type { DataFolder } from '../../core/data-folder.ts';
import type { Owner } from '../../core/owner.ts';
import type { Engine } from '../../engine/engine.ts';
import { tryContainers } from '../../runtime/doctor/containers.ts';
import { judgeDataSpace, spaceAt } from '../../runtime/doctor/disk.ts';
import {
  answeringEngine,
  type Check,
  type Finding,
  hasFailure,
  runChecks,
  silentEngine,
} from '../../runtime/doctor/findings.ts';
import { checkIntegrity, locksCheck, RESTORE_IT } from '../../runtime/doctor/folder.ts';
import { checkImage } from '../../runtime/doctor/image.ts';
import type { Images } from '../../runtime/image/images.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Database } from '../../store/database.ts';

interface Parts {
  data: DataFolder;
  db: Database;
  owner: Owner;
  engine: Engine;
  images: Images;
  runtime: Runtime;
  concerns: Check[];
}

/** The doctor, in a daemon that runs. */
export async function examine({
  data,
  db,
  owner,
  engine,
  images,
  runtime,
  concerns,
}: Parts): Promise<Finding[]> {
  const own = await runChecks([
    ...concerns,
    { name: 'disk', run: async () => judgeDataSpace(await spaceAt(data.root)) },
    locksCheck(data),
    { name: 'database', run: () => checkIntegrity(db), fix: RESTORE_IT },
  ]);
  const answer = await engine.info().then(answeringEngine, silentEngine);
  if (answer.state === 'failure') return [...own, answer];
  const image = await runChecks([{ name: 'image', run: () => checkImage(images) }]);
  return [...own, answer, ...image, ...(hasFailure(image) ? [] : await tryContainers(runtime, data, owner))];
}

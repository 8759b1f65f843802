import { Accounts } from '../../accounts/accounts.ts';
import type { Invites } from '../../accounts/invites.ts';
import type { Keys } from '../../accounts/keys.ts';
import type { Users } from '../../accounts/users.ts';
import type { DataFolder } from '../../core/data-folder.ts';
import type { Log } from '../../core/log.ts';
import { agentOwner } from '../../core/owner.ts';
import { packagePath } from '../../core/package.ts';
import type { Settings } from '../../core/settings.ts';
import type { Disk } from '../../disk/disk.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Ballast } from '../../files/ballast.ts';
import type { TrashOptions } from '../../files/trash.ts';
import { createApp } from '../../http/app.ts';
import { OpenRequests } from '../../http/open-requests.ts';
import type { Previews } from '../../http/previews/previews.ts';
import { userOf } from '../../policy/capabilities.ts';
import { Agents } from '../../prompt/agents.ts';
import type { Images } from '../../runtime/image/images.ts';
import { readCertificates } from '../../runtime/image/recipe.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import type { Site } from '../../runtime/spec.ts';
import type { Skills } from '../../skills/skills.ts';
import type { Database } from '../../store/database.ts';
import { indexSchedules } from '../../store/schedule-index.ts';
import { Fetcher } from '../../tools/fetch/fetcher.ts';
import { publishShippedFiles, recover } from '../housekeeping.ts';
import { routeTable } from '../route-table.ts';
import type { Whereabouts } from '../whereabouts.ts';
import { assembleAccess } from './access.ts';
import { assembleChat, type Chatting } from './chat.ts';
import { assembleComputers } from './computers.ts';
import { assembleConnectors } from './connectors.ts';
import { assembleHealth } from './health.ts';
import { assembleNamespace } from './namespace.ts';
import { assemblePackages } from './packages.ts';
import { assemblePolicy } from './policy.ts';
import { assembleRecords } from './records.ts';
import { assembleSecrets } from './secrets.ts';
import { assembleSharing } from './sharing.ts';
import { assembleSnapshots, type Saving } from './snapshots.ts';
import { assembleTerminals } from './terminals.ts';
import { assembleTools } from './tools.ts';

export interface Foundations {
  settings: Settings;
  data: DataFolder;
  ballast: Ballast;
  db: Database;
  engine: Engine;
  abilities: Pick<Site, 'engineKind' | 'podman' | 'limits'> & { engineFolder: string | undefined };
  whereabouts: Whereabouts;
  log: Log;
  /** What links begin with, with no slash at its end. It is known once the daemon listens. */
  baseUrl(): string;
  /** Where it listens, as a program on the box would name it. */
  localUrl(): string;
  /** Closes the daemon and starts it again, after a restore. */
  restart(): void;
}

export interface Parts {
  app: ReturnType<typeof createApp>;
  previews: Previews;
  images: Images;
  runtime: Runtime;
  sandboxes: Sandboxes;
  users: Users;
  keys: Keys;
  invites: Invites;
  trash: TrashOptions;
  disk: Disk;
  skills: Skills;
  chat: Chatting;
  saving: Saving;
  close(): void;
}

/** Builds the parts in order, and tells each of the changes in the others that concern it. */
export function assemble(foundations: Foundations): Parts {
  const { data } = foundations;
  const records = assembleRecords(foundations);
  const { users, keys, signIns, audit } = records;
  publishShippedFiles(data);
  recover(data, records.discards);
  const certificates = readCertificates(foundations.settings.ca_bundle);
  const base = { ...foundations, ...records, owner: agentOwner(), certificates };

  const { stopTending, ...computers } = assembleComputers({
    ...base,
    sealing: () => secrets.keyring.sealer('results'),
    onSleep: (id) => userDatabases.release(id),
  });
  const { plans, images, runtime, sandboxes } = computers;
  const holding = assembleNamespace({ ...base, plans, runtime, embedder: () => chat.embedder() });
  const { trash, userDatabases, meaning, namespaces, skills, disk } = holding;
  const thaw = (userId?: string): void => prompts.thaw(userId);
  skills.on('changed', thaw);
  const fetcher = new Fetcher({ audit, certificates, reachOf: (id) => plans.accessOf(id).reach });

  const { changes, blocks, folders, projects } = assembleSharing({
    ...base,
    ...computers,
    namespaces,
    disk,
    disconnect(id) {
      fetcher.disconnect(id);
      connecting.disconnect(id);
    },
    onChange(id) {
      disk.onAccessChange(id);
      thaw(id);
      connectors.review(id);
      chat.onAccountChange(id);
    },
  });
  const { policy, approvals, onNewRules, ...guarding } = assemblePolicy({
    ...base,
    changes,
    audienceOf: (agent) => agents.traitsOf(agent).audience,
    afterNewRules(userId) {
      thaw(userId);
      live.onNewRules(userId);
      connectors.review(userId);
    },
    canSignIn: (id) => signIns.canSignIn(id),
  });
  const secrets = assembleSecrets({ ...base, sandboxes });
  function release(userId: string): void {
    chat.onAccountChange(userId);
    holding.release(userId);
    secrets.release(userId);
    connecting.release(userId);
  }
  const accounts = new Accounts({ ...base, runtime, projects, changes, onNewRules, release });

  const agents = new Agents([data.agents, packagePath('agents')]);
  const { packages, stopPolling } = assemblePackages({ ...base, runtime, disk });
  const { connectors, ...connecting } = assembleConnectors({
    ...base,
    policy,
    runtime,
    packages,
    fetcher,
    secrets,
  });
  const services = { connectors, fetcher, folders, projects, skills, meaning, packages, ...secrets.services };
  const tooling = assembleTools({
    ...computers,
    timeZones: records.timeZones,
    agents,
    policy,
    namespaces,
    services: { ...services, delegate: (...call) => chat.delegate(...call), schedules: () => chat.schedules },
  });
  const { pipeline, prompts } = tooling;
  const chat: Chatting = assembleChat({
    ...base,
    ...tooling,
    keyring: secrets.keyring,
    scrubbing: services.scrubbing,
    userDatabases,
    projects,
    policy,
    approvals,
    agents,
    sandboxes,
    namespaces,
  });

  const access = assembleAccess({
    ...base,
    accounts,
    folders,
    installation: records.meta.installationId(),
    async warmUp(principal) {
      await runtime.computer(userOf(principal).id).upkeep.heal();
      prompts.onLogin(principal);
    },
  });
  const open = new OpenRequests();
  const live = assembleTerminals({
    ...base,
    runtime,
    policy,
    tools: pipeline,
    open,
    variablesFor: (caller) => secrets.services.secrets.variablesFor(caller),
  });
  const saving = assembleSnapshots({
    ...base,
    images,
    keyring: secrets.keyring,
    masterKeys: secrets.masterKeys,
    trash,
    pipeline,
    changes,
    release,
    disk,
    onRestored(userId, projectIds) {
      thaw(userId);
      indexSchedules(foundations.db, userDatabases.get(userId), userId);
      for (const id of [userId, ...projectIds]) disk.changed(id);
    },
  });
  const health = assembleHealth({ ...base, ...computers, disk, backupStatus: saving.status });
  const routes = routeTable({
    ...base,
    ...computers,
    ...services,
    ...tooling,
    blocks,
    policy,
    disk,
    chatFolders: live.chatFolders,
    ready: {
      access: access.routes,
      health: health.routes,
      terminals: live.routes,
      chat: chat.routes,
      policy: guarding.routes,
      secrets: secrets.routes,
      snapshots: saving.routes,
    },
  });

  return {
    app: createApp({ routes, gate: access.gate, open, log: foundations.log }),
    previews: live.previews,
    images,
    runtime,
    sandboxes,
    users,
    keys,
    invites: access.invites,
    trash,
    disk,
    skills,
    chat,
    saving,
    close() {
      live.previews.close();
      guarding.close();
      health.close();
      connecting.close();
      stopTending();
      void stopPolling();
      holding.close();
    },
  };
}

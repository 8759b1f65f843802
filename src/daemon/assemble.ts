import { Accounts } from '../accounts/accounts.ts';
import type { Invites } from '../accounts/invites.ts';
import { Keys } from '../accounts/keys.ts';
import { SignIns } from '../accounts/sign-ins.ts';
import { Users } from '../accounts/users.ts';
import { Writers } from '../accounts/writers.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Log } from '../core/log.ts';
import { agentOwner } from '../core/owner.ts';
import { packagePath } from '../core/package.ts';
import type { Settings } from '../core/settings.ts';
import type { Engine } from '../engine/engine.ts';
import { Namespaces } from '../files/namespaces.ts';
import { Reserve } from '../files/reserve.ts';
import type { TrashOptions } from '../files/trash.ts';
import { createApp } from '../http/app.ts';
import { mcpRoutes } from '../http/mcp/route.ts';
import { OpenRequests } from '../http/open-requests.ts';
import { openTerminalRoutes } from '../http/open-terminal/routes.ts';
import { openApiRoutes } from '../http/openapi/routes.ts';
import type { Previews } from '../http/previews/previews.ts';
import { connectorRoutes } from '../http/routes/connectors.ts';
import { doctorRoutes } from '../http/routes/doctor.ts';
import { execRoutes } from '../http/routes/exec.ts';
import { fileRoutes } from '../http/routes/files.ts';
import { folderRoutes } from '../http/routes/folders.ts';
import { healthRoutes } from '../http/routes/health.ts';
import { imageRoutes } from '../http/routes/image.ts';
import { memoryRoutes } from '../http/routes/memory.ts';
import { packageRoutes } from '../http/routes/packages.ts';
import { projectRoutes } from '../http/routes/projects.ts';
import { promptRoutes } from '../http/routes/prompt.ts';
import { runtimeRoutes } from '../http/routes/runtime.ts';
import { sandboxRoutes } from '../http/routes/sandboxes.ts';
import { skillRoutes } from '../http/routes/skills.ts';
import { toolRoutes } from '../http/routes/tools.ts';
import { trashRoutes } from '../http/routes/trash.ts';
import { uploadRoutes } from '../http/routes/uploads.ts';
import { Meaning } from '../memory/meaning/meaning.ts';
import { NoteStores } from '../memory/stores.ts';
import { userOf } from '../policy/capabilities.ts';
import { Groups } from '../policy/groups.ts';
import { Agents } from '../prompt/agents.ts';
import { Prompts } from '../prompt/prompts.ts';
import { Roster } from '../prompt/roster.ts';
import { examine } from '../runtime/doctor/examine.ts';
import type { Images } from '../runtime/image/images.ts';
import { readCertificates } from '../runtime/image/recipe.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Sandboxes } from '../runtime/sandboxes.ts';
import type { Site } from '../runtime/spec.ts';
import { AccessChanges } from '../sharing/access-changes.ts';
import { Blocks } from '../sharing/blocks.ts';
import { Folders } from '../sharing/folders.ts';
import { Projects } from '../sharing/projects.ts';
import { Spaces } from '../sharing/spaces.ts';
import { Skills } from '../skills/skills.ts';
import { Audit } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { Discards } from '../store/discards.ts';
import { Meta } from '../store/meta.ts';
import { UserDatabases } from '../store/user-databases.ts';
import { Fetcher } from '../tools/fetch/fetcher.ts';
import { Pipeline } from '../tools/pipeline.ts';
import { Placement } from '../tools/placement.ts';
import { assembleAccess } from './assemble-access.ts';
import { assembleChat, type Chatting } from './assemble-chat.ts';
import { assembleComputers } from './assemble-computers.ts';
import { assembleConnectors } from './assemble-connectors.ts';
import { assemblePackages } from './assemble-packages.ts';
import { assemblePolicy } from './assemble-policy.ts';
import { assembleSecrets } from './assemble-secrets.ts';
import { assembleTerminals } from './assemble-terminals.ts';
import { publishShippedFiles, recover } from './housekeeping.ts';

export interface Foundations {
  settings: Settings;
  data: DataFolder;
  db: Database;
  engine: Engine;
  abilities: Pick<Site, 'engineKind' | 'limits'>;
  log: Log;
  /** What links begin with, with no slash at its end. It is known once the daemon listens. */
  baseUrl(): string;
  /** Where it listens, as a program on the box would name it. */
  localUrl(): string;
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
  chat: Chatting;
  close(): void;
}

/** Builds the parts, and hands each only what it needs. */
export function assemble(foundations: Foundations): Parts {
  const { settings, data, db, engine, log, baseUrl, localUrl } = foundations;
  const owner = agentOwner();
  const meta = new Meta(db);
  const users = new Users(db);
  const audit = new Audit(db, log, settings.audit_days);
  const groups = new Groups(db);
  const keys = new Keys(db, users, audit);
  const signIns = new SignIns(db);
  const writers = new Writers(db, audit);
  const spaces = new Spaces(db);
  publishShippedFiles(data);
  const discards = new Discards(db, data);
  recover(data, discards);

  const certificates = readCertificates(settings.ca_bundle);
  const { plans, images, runtime, sandboxes, stopTending } = assembleComputers({
    ...foundations,
    meta,
    owner,
    certificates,
    users,
    groups,
    spaces,
  });

  const trash: TrashOptions = {
    owner,
    reserve: new Reserve(data.reserveFile),
    eraseAsRoot: (folder, name) => runtime.eraseAsRoot(folder, name),
  };
  const userDatabases = new UserDatabases(data);
  const notes = new NoteStores(db, userDatabases);
  const meaning = new Meaning({
    embedder: () => chat.embedder(),
    notes,
    databases: userDatabases,
    exists: (id) => users.byId(id) !== undefined,
    log,
  });
  const namespaces = new Namespaces({
    ...trash,
    viewOf: (id) => plans.viewOf(id),
    computerOf: (id) => runtime.computer(id),
    usernameOf: (id) => users.byId(id)?.username,
    notes,
  });

  const skills = new Skills(data, log);
  const thaw = (userId?: string): void => prompts.thaw(userId);
  skills.on('changed', thaw);
  const fetcher = new Fetcher({ audit, certificates, reachOf: (id) => plans.accessOf(id).reach });
  const changes = new AccessChanges({
    db,
    runtime,
    sandboxes,
    namespaces,
    accessOf: (id) => plans.accessOf(id),
    disconnect(id) {
      fetcher.disconnect(id);
      connecting.disconnect(id);
    },
    onChange(id) {
      thaw(id);
      connectors.review(id);
      chat.onAccountChange(id);
    },
  });
  const sharing = { data, owner, people: users, spaces, changes, discards, audit };
  const blocks = new Blocks(db);
  const folders = new Folders(sharing);
  const projects = new Projects(sharing, blocks);

  const { policy, approvals, onNewRules, ...guarding } = assemblePolicy({
    db,
    settings,
    log,
    audit,
    users,
    groups,
    changes,
    audienceOf: (agent) => agents.traitsOf(agent).audience,
    afterNewRules(userId) {
      thaw(userId);
      live.onNewRules(userId);
      connectors.review(userId);
    },
    baseUrl,
    canSignIn: (id) => signIns.canSignIn(id),
  });

  const secrets = assembleSecrets({ db, data, settings, audit, sandboxes });

  const accounts = new Accounts({
    db,
    data,
    owner,
    users,
    keys,
    signIns,
    audit,
    groups,
    runtime,
    spaces,
    projects,
    changes,
    discards,
    onNewRules,
    release(id) {
      chat.onAccountChange(id);
      userDatabases.release(id);
      skills.release(id);
      secrets.release(id);
      connecting.release(id);
    },
  });
  const agents = new Agents([data.agents, packagePath('agents')]);
  const roster = new Roster(agents, policy);
  const { packages, stopPolling } = assemblePackages({ settings, data, log, audit, users, runtime });
  const { connectors, ...connecting } = assembleConnectors({
    db,
    audit,
    users,
    policy,
    runtime,
    packages,
    fetcher,
    secrets,
  });
  const placement = new Placement(sandboxes, (agent) => agents.traitsOf(agent).sandbox);
  const services = {
    connectors,
    fetcher,
    folders,
    projects,
    skills,
    meaning,
    packages,
    ...secrets.services,
  };
  const pipeline: Pipeline = new Pipeline({
    namespaces,
    policy,
    placement,
    connectors,
    servicesFor: (user, _origin, computerId) => ({
      computer: runtime.computer(computerId),
      agents: () => roster.of(user),
      delegate: chat.delegate,
      ...services,
    }),
  });
  const prompts = new Prompts({
    agents,
    roster,
    skills,
    projects,
    namespaces,
    computerOf: (id) => runtime.computer(id),
    confinementOf: (id) => plans.accessOf(id).container,
    pipeline,
    policy,
  });

  const chat: Chatting = assembleChat({
    ...foundations,
    audit,
    certificates,
    keyring: secrets.keyring,
    users,
    writers,
    userDatabases,
    projects,
    policy,
    approvals,
    agents,
    roster,
    sandboxes,
    prompts,
    pipeline,
    placement,
    namespaces,
  });

  const access = assembleAccess({
    settings,
    db,
    log,
    baseUrl,
    users,
    keys,
    signIns,
    groups,
    accounts,
    writers,
    audit,
    folders,
    localUrl,
    installation: meta.installationId(),
    async warmUp(principal) {
      await runtime.computer(userOf(principal).id).heal();
      prompts.onLogin(principal);
    },
  });
  const open = new OpenRequests();
  const live = assembleTerminals({
    settings,
    log,
    audit,
    users,
    runtime,
    policy,
    tools: pipeline,
    open,
    variablesFor: (caller) => secrets.services.secrets.variablesFor(caller),
  });
  const routes = [
    ...healthRoutes(images),
    ...access.routes,
    ...runtimeRoutes(runtime, pipeline, (principal) => prompts.onLogin(principal)),
    ...imageRoutes(images),
    ...toolRoutes(pipeline),
    ...execRoutes(pipeline, async (id, origin) =>
      runtime.computer(await placement.open(id, origin, 'process')),
    ),
    ...sandboxRoutes(sandboxes),
    ...doctorRoutes(() => examine({ engine, images, runtime, sampleFolder: data.shippedFolder('docs') })),
    ...live.routes,
    ...fileRoutes(pipeline),
    ...uploadRoutes(pipeline),
    ...trashRoutes(pipeline),
    ...memoryRoutes(pipeline),
    ...skillRoutes(skills, pipeline),
    ...promptRoutes(prompts),
    ...openTerminalRoutes(pipeline, prompts, live.chatFolders),
    ...mcpRoutes({ pipeline, prompts, log, patienceSeconds: settings.mcp_wait_seconds }),
    ...chat.routes,
    ...guarding.routes,
    ...packageRoutes(packages, pipeline),
    ...secrets.routes,
    ...connectorRoutes(connectors, pipeline, placement),
    ...folderRoutes(folders),
    ...projectRoutes(projects, blocks, users, pipeline),
  ];
  const app = createApp({ routes: [...routes, ...openApiRoutes(routes)], gate: access.gate, open, log });
  const close = (): void => {
    live.previews.close();
    guarding.close();
    connecting.close();
    stopTending();
    void stopPolling();
    void skills.close();
    meaning.close();
    userDatabases.close();
  };
  return {
    app,
    previews: live.previews,
    images,
    runtime,
    sandboxes,
    users,
    keys,
    invites: access.invites,
    trash,
    chat,
    close,
  };
}

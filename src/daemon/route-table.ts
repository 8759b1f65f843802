import type { Users } from '../accounts/users.ts';
import type { Connectors } from '../connectors/connectors.ts';
import type { DataFolder } from '../core/data-folder.ts';
import type { Log } from '../core/log.ts';
import type { Settings } from '../core/settings.ts';
import type { Disk } from '../disk/disk.ts';
import { mcpRoutes } from '../http/mcp/route.ts';
import type { ChatFolders } from '../http/open-terminal/chat-folders.ts';
import { openTerminalRoutes } from '../http/open-terminal/routes.ts';
import { openApiRoutes } from '../http/openapi/routes.ts';
import type { Route } from '../http/route.ts';
import { computerRoutes } from '../http/routes/computers.ts';
import { connectorRoutes } from '../http/routes/connectors.ts';
import { diskRoutes } from '../http/routes/disk.ts';
import { execRoutes } from '../http/routes/exec.ts';
import { fileManagerRoutes } from '../http/routes/file-manager.ts';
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
import { usageRoutes } from '../http/routes/usage.ts';
import type { Packages } from '../packages/packages.ts';
import type { Policy } from '../policy/policy.ts';
import type { Scrubbing } from '../policy/scrub-output.ts';
import type { Prompts } from '../prompt/prompts.ts';
import type { Images } from '../runtime/image/images.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Sandboxes } from '../runtime/sandboxes.ts';
import type { Blocks } from '../sharing/blocks.ts';
import type { Folders } from '../sharing/folders.ts';
import type { Projects } from '../sharing/projects.ts';
import type { Spaces } from '../sharing/spaces.ts';
import type { Skills } from '../skills/skills.ts';
import type { Audit } from '../store/audit.ts';
import type { Pipeline } from '../tools/pipeline.ts';
import type { Placement } from '../tools/placement.ts';

interface Given {
  settings: Settings;
  data: DataFolder;
  log: Log;
  users: Users;
  images: Images;
  runtime: Runtime;
  sandboxes: Sandboxes;
  skills: Skills;
  folders: Folders;
  projects: Projects;
  blocks: Blocks;
  packages: Packages;
  connectors: Connectors;
  placement: Placement;
  pipeline: Pipeline;
  prompts: Prompts;
  audit: Audit;
  policy: Policy;
  scrubbing: Scrubbing;
  disk: Disk;
  spaces: Spaces;
  chatFolders: ChatFolders;
  /** The routes that come with their parts. */
  ready: Record<'access' | 'terminals' | 'chat' | 'policy' | 'secrets' | 'snapshots' | 'health', Route[]>;
}

/** Every route of the daemon. */
export function routeTable(given: Given): Route[] {
  const { settings, log, users, images, runtime, sandboxes, skills, folders, projects } = given;
  const { blocks, packages, connectors, placement, pipeline, prompts, chatFolders, ready } = given;
  const { audit, policy, scrubbing } = given;
  const routes = [
    ...healthRoutes(images),
    ...ready.access,
    ...runtimeRoutes(runtime, pipeline, (principal) => prompts.onLogin(principal)),
    ...usageRoutes({
      runtime,
      tools: pipeline,
      scrub: (user, text) => scrubbing.text({ user, group: policy.groupOf(user) }, text),
    }),
    ...diskRoutes(given),
    ...computerRoutes(runtime, users, audit),
    ...imageRoutes(images),
    ...toolRoutes(pipeline),
    ...execRoutes(pipeline, async (id, origin) =>
      runtime.computer(await placement.open(id, origin, 'process')),
    ),
    ...sandboxRoutes(sandboxes),
    ...ready.health,
    ...ready.terminals,
    ...fileRoutes(pipeline),
    ...fileManagerRoutes(pipeline, policy),
    ...uploadRoutes(pipeline),
    ...trashRoutes(pipeline),
    ...ready.snapshots,
    ...memoryRoutes(pipeline),
    ...skillRoutes(skills, pipeline, prompts),
    ...promptRoutes(prompts),
    ...openTerminalRoutes(pipeline, prompts, chatFolders),
    ...mcpRoutes({ pipeline, prompts, log, patienceSeconds: settings.mcp_wait_seconds }),
    ...ready.chat,
    ...ready.policy,
    ...packageRoutes(packages, pipeline),
    ...ready.secrets,
    ...connectorRoutes(connectors, pipeline, placement),
    ...folderRoutes(folders),
    ...projectRoutes(projects, blocks, users, pipeline),
  ];
  return [...routes, ...openApiRoutes(routes)];
}

/** Who gets past each route's door, written apart from the routes so that a slip in one shows. */

const VIEWERS = ['viewer key', 'viewer cookie'];
const OPERATORS = ['operator key', 'operator cookie', "admin's plain key"];
const ADMINS = ['admin key', 'admin cookie'];
const MEMBERS = [...VIEWERS, ...OPERATORS, ...ADMINS];

export const CALLERS = ['nobody', ...MEMBERS, 'acting key'];

const TABLE: [string[], string][] = [
  [[...MEMBERS, 'acting key'], 'GET /v1/snapshots, GET /v1/snapshots/:id/files, GET /v1/restores'],
  [
    [...OPERATORS, ...ADMINS, 'acting key'],
    'POST /v1/snapshots, POST /v1/restores, POST /v1/restores/:id/undo',
  ],
  [ADMINS, 'GET /v1/backup, POST /v1/backup, POST /v1/backup/snapshot, POST /v1/backup/check'],
  [[], 'DELETE /v1/backup, POST /v1/backup/key, POST /v1/backup/list, POST /v1/backup/restore'],
  [[...MEMBERS, 'acting key'], 'GET /v1/runtime/usage, GET /v1/runtime/disk'],
  [[...OPERATORS, ...ADMINS, 'acting key'], 'GET /v1/runtime/processes, DELETE /v1/runtime/processes/:id'],
  [ADMINS, 'GET /v1/status, GET /metrics'],
  [
    ADMINS,
    'GET /v1/disk, PUT /v1/disk/users/:username, PUT /v1/disk/folders/:name, PUT /v1/disk/projects/:owner/:slug',
  ],
  [[...OPERATORS, ...ADMINS, 'acting key'], 'PATCH /v1/runtime'],
  [ADMINS, 'GET /v1/computers, POST /v1/computers/:username/ensure, POST /v1/computers/:username/recreate'],
  [
    CALLERS,
    `GET /healthz, GET /readyz, GET /, GET /setup, GET /invite, GET /sign-in, GET /pair, GET /welcome,
     GET /chat/*, GET /files/*, GET /projects/*, GET /computer/*, GET /skills/*, GET /approvals/*, GET /settings/*,
     GET /admin/*, GET /assets/:name, POST /v1/sign-in, POST /v1/invites/check, POST /v1/invites/accept, POST /v1/pairings,
     POST /v1/pairings/claim, GET /openapi.json, GET /reference, GET /enter, POST /v1/sign-in/link`,
  ],
  [
    [...MEMBERS, 'acting key'],
    `POST /mcp, GET /mcp, DELETE /mcp,
     GET /v1/me, GET /v1/tools, POST /v1/tools/:name, GET /v1/runtime, POST /v1/runtime/ensure, GET /v1/prompt,
     GET /v1/files/list, GET /v1/files/find,
     GET /v1/files/content, GET /v1/files/zip, GET /v1/trash, GET /v1/memory/history, GET /v1/memory/history/:id,
     GET /v1/files/frame,
     GET /v1/skills/previous, GET /v1/skills/:scope/:id/overview,
     GET /v1/skills, GET /v1/folders, GET /v1/projects, GET /v1/projects/:owner/:slug,
     DELETE /v1/projects/:owner/:slug/members/:username, GET /v1/blocks, PUT /v1/blocks/:username,
     DELETE /v1/blocks/:username, GET /v1/approvals, GET /v1/approvals/:id, POST /v1/approvals/:id,
     GET /v1/packages, GET /v1/packages/outdated, GET /v1/packages/runtimes, POST /v1/packages/missing,
     GET /v1/sandboxes, GET /v1/secrets, GET /v1/secret-binaries`,
  ],
  [
    MEMBERS,
    `GET /v1/people, GET /v1/me/apps, DELETE /v1/me/apps/:app/links/:id,
     GET /v1/keys, GET /v1/me/keys, DELETE /v1/keys/:id, PUT /v1/me/password, POST /v1/sign-out, GET /v1/sign-ins,
     DELETE /v1/sign-ins, DELETE /v1/sign-ins/:id, GET /v1/audit`,
  ],
  [
    [...OPERATORS, ...ADMINS, 'acting key'],
    `POST /v1/runtime/recreate, POST /v1/exec, POST /v1/exec/:id/stdin, POST /v1/exec/:id/signal,
     POST /v1/uploads,
     POST /v1/files/move, DELETE /v1/files/content,
     PUT /v1/files/content, POST /v1/files/folder, POST /v1/trash/restore, DELETE /v1/trash, POST /v1/memory/undo,
     POST /v1/projects, PATCH /v1/projects/:owner/:slug, DELETE /v1/projects/:owner/:slug,
     PUT /v1/projects/:owner/:slug/members/:username, POST /v1/skills, DELETE /v1/skills/:scope/:id,
     POST /v1/skills/:scope/:id/restore, POST /v1/packages/install, POST /v1/packages/remove,
     POST /v1/packages/update, DELETE /v1/sandboxes/:id, PUT /v1/secrets/:name, DELETE /v1/secrets/:name`,
  ],
  [['operator cookie', 'admin cookie'], 'PATCH /v1/secrets/:name, POST /v1/secrets/:name/reveal'],
  [[...OPERATORS, ...ADMINS], 'POST /v1/keys'],
  [[...MEMBERS, 'acting key'], 'GET /v1/connectors, GET /v1/connectors/:name'],
  [[...OPERATORS, ...ADMINS, 'acting key'], 'POST /v1/connectors/:name/on, POST /v1/connectors/:name/off'],
  [
    [...MEMBERS, 'acting key'],
    `GET /v1/me/time-zone, PUT /v1/me/time-zone, GET /v1/schedules, GET /v1/schedules/:id,
     GET /v1/schedules/:id/runs`,
  ],
  [
    [...OPERATORS, ...ADMINS, 'acting key'],
    `POST /v1/schedules, PATCH /v1/schedules/:id, DELETE /v1/schedules/:id, POST /v1/schedules/:id/runs,
     POST /v1/schedules/:id/stop`,
  ],
  [CALLERS, 'GET /schedules/*'],
  [ADMINS, 'PUT /v1/connectors/:name, DELETE /v1/connectors/:name'],
  [
    ADMINS,
    `GET /v1/users, POST /v1/users, GET /v1/users/:username, PATCH /v1/users/:username, DELETE /v1/users/:username,
     GET /v1/agents,
     PUT /v1/users/:username/password, GET /v1/invites, POST /v1/invites, DELETE /v1/invites/:id, GET /v1/pairings,
     POST /v1/pairings/approve, DELETE /v1/pairings/:id, GET /v1/image, POST /v1/image/build, POST /v1/image/refresh,
     POST /v1/folders, DELETE /v1/folders/:name, PUT /v1/folders/:name/members/:username,
     DELETE /v1/folders/:name/members/:username, GET /v1/memory/members, PUT /v1/memory/members/:username,
     DELETE /v1/memory/members/:username, GET /v1/groups, GET /v1/groups/:name, PUT /v1/groups/:name,
     DELETE /v1/groups/:name, POST /v1/doctor, PUT /v1/secret-binaries/:name, DELETE /v1/secret-binaries/:name,
     POST /v1/master-key/rotate, GET /v1/packages/releases`,
  ],
  [[...OPERATORS, ...ADMINS], 'GET /v1/address'],
  [MEMBERS.filter((caller) => caller.endsWith('cookie')), 'POST /v1/me/apps/:app/code, PUT /v1/me/group'],
  [
    ADMINS,
    `GET /v1/apps, PATCH /v1/apps/:name, GET /v1/app/users, GET /v1/app/users/:id, DELETE /v1/app/users/:id,
     POST /v1/app/users/:id/sign-in-link, PUT /v1/app/users/:id/link, DELETE /v1/app/users/:id/link,
     GET /v1/group-chats, PUT /v1/group-chats/:id/writers, DELETE /v1/group-chats/:id`,
  ],
  [
    [...MEMBERS, 'acting key'],
    `GET /api/config, GET /openapi.json, GET /system, GET /files/cwd, POST /files/cwd, GET /files/list,
     GET /files/read, GET /files/display, GET /files/grep, GET /files/glob, GET /memory/search, GET /skill/search,
     GET /files/view, GET /files/serve/:path{.+}, POST /files/archive`.replaceAll(' /', ' /open-terminal/'),
  ],
  [
    [...OPERATORS, ...ADMINS, 'acting key'],
    `POST /execute, GET /execute, GET /execute/:process_id/status, POST /execute/:process_id/input,
     DELETE /execute/:process_id, POST /files/write, POST /files/replace, POST /files/mkdir, DELETE /files/delete,
     POST /files/move, POST /files/upload`.replaceAll(' /', ' /open-terminal/'),
  ],
  [
    [...OPERATORS, ...ADMINS, 'acting key'],
    `POST /v1/terminals, GET /v1/terminals, GET /v1/terminals/:id, DELETE /v1/terminals/:id,
     GET /v1/terminals/:id/socket, GET /v1/ports, POST /v1/previews, DELETE /v1/previews/:port,
     POST /open-terminal/api/terminals, GET /open-terminal/api/terminals, GET /open-terminal/api/terminals/:id,
     DELETE /open-terminal/api/terminals/:id, GET /open-terminal/ports`,
  ],
  [
    ['operator key', "admin's plain key", 'admin key', 'acting key'],
    ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']
      .map((method) => `${method} /open-terminal/proxy/:port/*`)
      .join(),
  ],
  [[...MEMBERS, 'acting key'], 'GET /v1/delegations'],
  [
    [...MEMBERS, 'acting key'],
    `GET /v1/conversations, POST /v1/conversations, GET /v1/conversations/:id, PATCH /v1/conversations/:id,
     DELETE /v1/conversations/:id, GET /v1/conversations/:id/messages, POST /v1/conversations/:id/messages,
     GET /v1/conversations/:id/events, POST /v1/conversations/:id/stop, GET /v1/chat/models, GET /v1/usage,
     GET /v1/models, GET /v1/models/:id, POST /v1/chat/completions, GET /v1/chat/agents, GET /v1/chat/skills`,
  ],
  [
    ADMINS,
    `GET /v1/providers, PUT /v1/providers/:name, DELETE /v1/providers/:name, PUT /v1/chat/models/:id,
     DELETE /v1/chat/models/:id, GET /v1/providers/:name/models, POST /v1/providers/:name/test,
     POST /v1/chat/models/:id/test`,
  ],
  [[], 'POST /v1/folders/link'],
];

export const WHO_MAY = new Map(
  TABLE.flatMap(([callers, routes]) => routes.split(/,\s*/).map((route) => [route, callers])),
);

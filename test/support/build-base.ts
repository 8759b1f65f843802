/** Builds the base image as a daemon would. It needs neither the build nor SQLite, so it can run beside both. */
import { agentOwner } from '../../src/core/owner.ts';
import { dockerEngine } from '../../src/engine/docker.ts';
import { Images } from '../../src/runtime/image/images.ts';

const forgetful = { get: () => undefined, set: (_key, value) => value };
const nothing = { extra_apt: [], extra_pip: [], extra_npm: [], certificates: '' };
await new Images(dockerEngine, forgetful, {
  ...nothing,
  image_variant: 'base',
  owner: agentOwner(),
}).ensure();

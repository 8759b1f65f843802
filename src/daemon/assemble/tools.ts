import type { TimeZones } from '../../accounts/time-zones.ts';
import type { Namespaces } from '../../files/namespaces.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Agents } from '../../prompt/agents.ts';
import { Prompts } from '../../prompt/prompts.ts';
import { Roster } from '../../prompt/roster.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Sandboxes } from '../../runtime/sandboxes.ts';
import { Pipeline } from '../../tools/pipeline.ts';
import { Placement } from '../../tools/placement.ts';
import type { Services } from '../../tools/tool.ts';
import type { Plans } from '../plans.ts';

interface Given {
  agents: Agents;
  policy: Policy;
  plans: Plans;
  timeZones: TimeZones;
  runtime: Runtime;
  sandboxes: Sandboxes;
  namespaces: Namespaces;
  /** Those that are the same for every call. */
  services: Omit<Services, 'computer' | 'agents'>;
}

interface Tooling {
  roster: Roster;
  placement: Placement;
  pipeline: Pipeline;
  prompts: Prompts;
}

/** What an agent is given: its tools and its prompt. */
export function assembleTools(given: Given): Tooling {
  const { agents, policy, plans, runtime, sandboxes, namespaces, services } = given;
  const { connectors, skills, projects } = services;
  const roster = new Roster(agents, policy);
  const placement = new Placement(sandboxes, (agent) => agents.traitsOf(agent).sandbox);
  const pipeline = new Pipeline({
    namespaces,
    policy,
    placement,
    connectors,
    servicesFor: (user, _origin, computerId) => ({
      computer: runtime.computer(computerId),
      agents: () => roster.of(user),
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
    zoneOf: (id) => given.timeZones.of(id),
    pipeline,
    policy,
  });
  return { roster, placement, pipeline, prompts };
}

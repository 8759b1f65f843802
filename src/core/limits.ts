export const KIB = 1024;
export const MIB = 1024 * KIB;

/** Every fixed limit. docs/limits.md lists them for users. */
export const LIMITS = {
  jsonBodyBytes: MIB,
  settingsFileBytes: MIB,
  keysPerOwner: 200,
  appUserIdLength: 256,

  defaultTimeoutSeconds: 120,
  maxTimeoutSeconds: 600,
  /** Of each stream, a reply holds this much of the start and as much of the end. */
  outputEndBytes: 25_000,
  outputFileBytes: 16 * MIB,
  outputFiles: 16,
  backgroundJobs: 64,
  callsPerComputer: 256,

  concurrentReconciles: 8,
  recreateWaitHours: 24,
} as const;

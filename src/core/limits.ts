export const KIB = 1024;
export const MIB = 1024 * KIB;

/** Every fixed limit. docs/limits.md lists them for users. */
export const LIMITS = {
  jsonBodyBytes: MIB,
  jsonValues: 100_000,
  jsonDepth: 100,
  /** Below these, the doctor and the status warn of a disk, and call it full. */
  lowDiskBytes: 5120 * MIB,
  fullDiskBytes: 500 * MIB,
  lowInodes: 10_000,
  /** How long the status and a scrape wait for the engine. */
  statusEngineSeconds: 5,
  /** For the routes that need no key or sign-in. */
  strangerBodyBytes: 16 * KIB,
  settingsFileBytes: 64 * KIB,
  keysPerOwner: 200,
  appUserIdLength: 256,
  /** Of a code that links an app's id, and of an app's sign-in link. */
  appPassMinutes: 10,
  /** These seven are for Open WebUI's terminal connection. */
  chatFoldersPerUser: 200,
  commandWaitSeconds: 300,
  transcriptCharacters: 128 * KIB,
  transcripts: 256,
  knownTranscripts: 4096,
  wholeReadBytes: MIB,
  sidebarEntries: 10_000,
  signInDays: 30,
  signInsPerUser: 50,
  firstRunDays: 1,
  inviteDays: 7,
  openInvites: 100,
  pairingMinutes: 60,
  pairingsPerAccount: 3,
  pairingsPerAddress: 10,
  pairings: 100,
  concurrentPasswords: 2,
  waitingPasswords: 64,
  guessesByAddress: { burst: 20, perSecond: 1 / 15 },
  guessesByAddressAndUsername: { burst: 5, perSecond: 1 / 60 },
  guessesByUsername: { burst: 30, perSecond: 1 / 10 },
  /** From one address, with no valid key or sign-in. */
  requestsOfStrangers: { burst: 500, perSecond: 50 },
  /** Of each kind. */
  buckets: 10_000,

  defaultTimeoutSeconds: 120,
  maxTimeoutSeconds: 600,
  /** Of each stream, a reply holds this much of the start and as much of the end. */
  outputEndBytes: 25_000,
  outputFileBytes: 16 * MIB,
  outputFiles: 16,
  backgroundJobs: 64,
  callsPerComputer: 256,
  /** The longest time between two looks at whether a computer is idle. */
  sleepCheckSeconds: 30,
  /** Over the cap on awake computers, one that has become idle sleeps after this long. */
  crowdedIdleSeconds: 60,
  formerImageDays: 7,
  /** After this long unused, a user's skills are no longer watched, and are read again when needed. */
  watchedSkillsMinutes: 60,

  pathBytes: 4096,
  nameBytes: 255,
  linksPerPath: 40,
  /** The JSON body of a tool that carries a file's content. */
  contentBodyBytes: 32 * MIB,
  listingEntries: 1000,
  /** How many entries one page of a listing looks at, matching or not. */
  scannedEntries: 200_000,
  folderEntries: 500_000,
  browsedEntries: 100_000,
  /** How long a write in place may go unseen in a folder of more than `listingEntries`. */
  largeFolderSeconds: 60,
  foundNames: 200,
  folderDepth: 256,
  zipEntries: 200_000,
  zipPathCharacters: 40_000_000,
  lockWaitSeconds: 30,
  uploadSilenceSeconds: 60,
  /** Long enough for a sleeping disk to spin up. */
  linkedDiskSeconds: 30,
  trashDays: 30,
  sharesPerUser: 500,

  noteBytes: MIB,
  notePathBytes: 1024,
  noteDepth: 32,
  /** These four are for each store. Folders count as entries. */
  memoryEntries: 100_000,
  memoryBytes: 256 * MIB,
  historyChanges: 500_000,
  historyBytes: 512 * MIB,
  searchCharacters: 10_000,
  searchWords: 32,
  searchHits: 50,
  /** For one search. Past it, long notes are still found, but rated and quoted by their start. */
  scannedCharacters: 2_000_000,
  openUserDatabases: 32,
  pageLines: 2000,
  pageBytes: 50_000,
  /** All before a page is read to count the lines, so in a larger file than this it must begin near the start. */
  pagedFileBytes: 4096 * MIB,
  pageOffsetBytes: 256 * MIB,
  /** As base64 this is 5 MB, the most that every model provider takes. */
  imageBytes: 3_750_000,
  /** A document or an image that is sent to the container, and the text that comes back. */
  convertedBytes: 256 * MIB,
  convertSeconds: 60,
  /** Of all the files in one request to a model. As base64 this leaves 1.3 MB of a 20 MB request for text. */
  requestMediaBytes: 14_000_000,
  requestMediaFiles: 20,
  /** Also what a PDF is charged where there is no pdfinfo. */
  pdfPages: 1000,
  anthropicPdfPages: 100,
  attachments: 50,
  attachmentNameCharacters: 1024,
  messageCharacters: 32_000,
  /** Of `berth chat`. It leaves room in a JSON body for the escapes. */
  pipedMessageBytes: 512 * KIB,
  pipeSilenceSeconds: 3,
  activatedSkillBytes: 50_000,
  /** A text file that the daemon holds whole, to edit or search it. */
  wholeTextBytes: 16 * MIB,
  framedLinks: 100_000,
  concurrentLargeEdits: 2,
  replacements: 500_000,
  editsAtOnce: 100,
  diffCharacters: 8000,
  diffChanges: 50,
  patternLength: 1000,
  searchMatches: 1000,
  searchSeconds: 30,
  /** These four are for the web app's viewer. Of a longer text it shows the start, and does not edit it. */
  viewedTextBytes: 2 * MIB,
  viewedMarkdownCharacters: 200_000,
  viewedColumns: 200,
  viewedPages: 2000,

  frontMatterCharacters: 16 * KIB,
  skillFiles: 2000,
  skillBytes: 64 * MIB,
  /** A ZIP may hold a whole repository around the skill. */
  skillZipBytes: 128 * MIB,
  skillZipEntries: 20_000,
  skillDescriptionCharacters: 4096,
  shownSkillBytes: 100_000,
  skillsPerTree: 2000,
  projectSkills: 200,
  skillDependencies: 200,
  fetchRepoSeconds: 300,
  listedItems: 200,

  agentCharacters: 200_000,
  agentIncludes: 200,
  /** What the prompt gives to each of its generated parts. */
  promptSkillsCharacters: 12_000,
  promptFoldersCharacters: 6000,
  promptNoteCharacters: 8000,
  promptIdleMinutes: 20,
  frozenPromptsPerUser: 256,
  githubTools: 100,
  githubReleases: 30,
  githubAnswerBytes: 32 * MIB,
  githubChecksumBytes: MIB,
  githubAssetBytes: 512 * MIB,
  githubUnpackedBytes: 2048 * MIB,
  githubEntries: 20_000,
  githubMinutes: 30,
  githubWaiting: 16,
  specsPerRequest: 100,
  specCharacters: 256,
  /** Package operations of one user that wait for their turn. */
  waitingPackageOperations: 8,
  /** For one run of pip, npm or apt. */
  packageSeconds: 1800,
  packageListBytes: 4 * MIB,
  restoreSeconds: 1800,
  /** Below the 300 s after which Node's fetch gives up on a reply. */
  restoreWaitSeconds: 240,

  securityGroups: 1000,
  allowedGroups: 20,
  groupRules: 200,
  /** The paths and tools in one group's rules. Each path is tried on every file of a listing or a search. */
  groupPatterns: 1000,
  /** Of a command line that policy reads. */
  commandWrappers: 8,
  commandWords: 20_000,
  commandSubstitutions: 64,
  /** Of processor time. */
  commandCheckSeconds: 0.5,
  /** In those seconds, for one user. A check may begin while one is left. */
  commandCheckShare: { burst: 2, perSecond: 0.05 },
  approvalMinutes: 60,
  pendingApprovals: 50,
  /** The arguments of a call that needs approval, since its approver is shown all of them. */
  approvalBytes: MIB,
  auditEntries: 500_000,
  auditDetailCharacters: 500,
  auditRefusalsPerMinute: 60,

  networkAllowEntries: 100,
  sandboxesPerUser: 8,
  sandboxMemoryBytes: 512 * MIB,
  sandboxCpus: 1,
  sandboxIdleHours: 24,
  sandboxDays: 7,
  throwawaysPerUser: 4,
  /** Of a page, once it is decompressed. */
  fetchBytes: 5 * MIB,
  fetchSeconds: 30,
  fetchRedirects: 10,
  fetchPageCharacters: 20_000,
  fetchesPerUser: 8,
  pageConversionSeconds: 10,
  pageDepth: 300,
  concurrentPageConversions: 2,

  secretBytes: 16 * KIB,
  shortestSecret: 6,
  /** These two count plain variables too. */
  secretsPerUser: 100,
  secretBytesPerUser: 64 * KIB,
  secretBinaries: 100,
  secretRunSeconds: 3600,
  /** A repository's refs and settings, on their way to or from git's network step. */
  gitStateBytes: 32 * MIB,

  connectors: 100,
  connectorsPerUser: 20,
  connectorDefinitionBytes: 64 * KIB,
  /** Of one member. With the builtin ones, that is within the 128 that OpenAI's API takes. */
  connectorTools: 100,
  connectorListedTools: 2000,
  connectorListPages: 20,
  connectorDescriptionCharacters: 2000,
  connectorSchemaBytes: 16 * KIB,
  connectorStartSeconds: 120,
  callsPerConnector: 16,
  connectorMessageBytes: 16 * MIB,
  /** Lines of standard output between two requests. */
  connectorMessagesPerCall: 10_000,
  connectorResultCharacters: 50_000,
  connectorImages: 4,

  /** Of a WebSocket that Berth reads. */
  messageBytes: 512 * KIB,
  firstFrameSeconds: 10,
  /** Sockets whose first frame has yet to come. */
  unidentifiedSockets: 64,
  terminalsPerUser: 16,
  scrollbackBytes: 256 * KIB,
  /** The output of a terminal that nobody is attached to. */
  unwatchedBytesPerSecond: MIB,
  listedPorts: 200,
  listedProcesses: 100,
  processCommandBytes: KIB,
  /** How long a computer has to say what it uses. */
  usageSeconds: 10,
  /** The least that a file, a folder or a link counts for, since each takes an inode. */
  diskEntryBytes: 4 * KIB,
  /** Without a setting, the reserve is the smaller of these two. */
  diskReserveBytes: 2048 * MIB,
  diskReserveShare: 0.05,
  diskPollMs: 250,
  /** What the shell may add over a limit before it counts as writing on, so that cleaning up can work. */
  diskSlackBytes: 4 * MIB,
  /** At this many in one spell over a limit, containers are stopped. */
  diskStrikes: 4,
  diskWriters: 64,
  diskGuestSeconds: 3,
  diskMeasurings: 4,
  /** How many times the length of its last measuring an area rests: in the background, and near its limit. */
  diskBackgroundRest: 20,
  diskWatchRest: 5,
  /** How long a figure stands after a change, and how long if the engine's disk cannot be polled. */
  diskStaleSeconds: 300,
  diskBlindSeconds: 30,
  diskCatchUpSeconds: 30,
  /** How long a listing, and a write that may not fit, wait for a new figure. */
  diskLookWaitSeconds: 2,
  diskRefusalWaitSeconds: 10,
  diskUseEntries: 5_000_000,
  diskUseDepth: 128,
  diskUseHardLinks: 500_000,
  /** Of one computer. Well below `callsPerComputer`. */
  portConnections: 64,
  waitingPortConnections: 512,
  previews: 256,
  previewsPerUser: 8,
  passesPerPreview: 16,
  /** To one preview's own port. */
  previewSockets: 128,
  previewLinkSeconds: 120,
  previewHours: 12,

  providers: 32,
  models: 200,
  modelTries: 5,
  /** The longest Retry-After that is waited for. */
  modelWaitSeconds: 60,
  modelSilenceMinutes: 30,
  listedModels: 2000,
  /** Those of Ollama's whose details are asked for, one request each. */
  detailedModels: 100,
  modelListSeconds: 30,
  /** With a listing after it, below the 300 s after which Node's fetch gives up on a reply. */
  modelTestSeconds: 240,
  /** A list of models, or a batch of vectors. */
  providerReplyBytes: 16 * MIB,
  passageBytes: 1000,
  passagesPerNote: 32,
  embeddingBatch: 32,
  concurrentEmbeddings: 2,
  embeddingSeconds: 300,
  /** A search waits this long for its query's vector, and then for the index. */
  queryEmbeddingSeconds: 5,
  indexWaitSeconds: 2,
  /** Of one user. Above the number of skills that they can have. */
  cachedTextVectors: 10_000,
  replyCharacters: 2_000_000,
  conversationsPerUser: 50_000,
  turnsPerUser: 16,
  groupChatsPerApp: 100,
  writersPerGroupChat: 100,
  senderCharacters: 256,
  /** Of one group chat, the messages that wait for a turn. */
  waitingMessages: 200,
  /** The last of those places are for writers, so that nobody else can shut them out. */
  waitingOfWriters: 20,
  titleCharacters: 100,
  toolCallsPerReply: 64,
  parallelToolCalls: 8,
  /** Of a command's output, a chat shows this much while it runs. */
  previewBytes: 64 * KIB,
  /** A longer field of a tool's `data` is not kept with its message. */
  toolDataCharacters: 10_000,
  messagePageCharacters: 2_000_000,
  /** Of the files among one conversation's messages, as base64. More brings on a summary. */
  contextMediaBytes: 64 * MIB,
  /** Of everybody's conversations that stay decrypted between turns. */
  openTranscriptBytes: 32 * MIB,
  /** These four are for chat apps that call /v1/chat/completions. */
  relayedMessages: 2000,
  briefingCharacters: 32_000,
  relayedPerUser: 200,
  relayedThreads: 20_000,

  /** Of a project's AGENTS.md, in the prompt. */
  promptGuideCharacters: 16_000,
  promptAgentsCharacters: 4000,
  taskCharacters: 32_000,
  /** How many agents below the first. */
  delegationDepth: 2,
  /** The default of `max_load`, and its ceiling. */
  agentLoad: 5,
  mostAgentLoad: 100,
  /** The same for `max_revisions`. */
  revisions: 2,
  mostRevisions: 5,
  delegationsKept: 1000,
  /** Of an isolated delegation's inputs, and again of its outputs. Folders count as files. */
  exchangeFiles: 200,
  exchangeInputBytes: 512 * MIB,
  exchangeOutputBytes: 50 * MIB,
  exchangeDepth: 8,

  /** Of one home, folder or project. */
  snapshotsPerDay: 24,
  snapshotPartHours: 12,
  snapshotRequestsPerUser: 8,
  /** Files and whole folders that one restore moves in. */
  restoredItems: 100_000,
  restoresKept: 20,
  backupWarningDays: 7,

  schedulesPerUser: 100,
  /** Of a schedule's command or prompt. */
  scheduleCharacters: 8000,
  scheduleRunsKept: 20,
  scheduleSkipsKept: 5,
  scheduleOutputCharacters: 16_000,
  /** At once. Those that wait for an approval do not count. */
  scheduledRuns: 8,
  scheduledRunsPerUser: 2,
  scheduledRunMinutes: 120,

  concurrentReconciles: 8,
  recreateWaitHours: 24,
} as const;

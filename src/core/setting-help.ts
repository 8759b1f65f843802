import type { SettingName } from './settings.ts';

/** Apart from the schema, so that the CLI can list the flags without loading zod. */
export const SETTING_HELP: Record<SettingName, string> = {
  host: 'the address to listen on (default 127.0.0.1)',
  port: 'the port to listen on (default 7420; 0 picks a free one)',
  public_url: 'the address at which other devices reach Berth',
  allowed_hosts: 'more names under which browsers may open Berth',
  allowed_origins: 'other sites whose pages may call Berth with a key',
  trusted_proxies: 'the addresses or ranges whose X-Forwarded headers count',
  requests_per_second: 'the most requests of one user (default 20000; 0 for no limit)',
  bootstrap_key: 'a key with every scope, for unattended installs',
  max_app_users: 'how many accounts one app may make (default 500)',
  image_variant: 'base, standard (default) or full',
  extra_apt: 'Debian packages to add to the image',
  extra_pip: 'Python packages to add to the image',
  extra_npm: 'npm packages to add to the image',
  ca_bundle: 'a PEM file of authorities for containers to trust',
  container_memory: "each container's memory (default 2g)",
  container_cpus: "each container's processor cores (default 2)",
  container_pids: "each container's processes and threads (default 1024)",
  live_attach: 'attach new shares to running containers (default true)',
  github_api_url: "the address of GitHub's API (default https://api.github.com)",
  github_token: "a token for private repositories and GitHub's higher rate limit",
  tool_calls_per_hour: 'the most tool calls of one user in an hour (default 0: no limit)',
  audit_days: 'how long the audit log keeps an entry (default 365)',
  log_level: 'debug, info (default), warn, error or silent',
  log_format: 'pretty (default on a terminal) or json',
};

# shellcheck shell=bash
# Installs and starts the engine on Debian and Ubuntu.

readonly ENGINE_SOCKET=/var/run/docker.sock

provide_engine() {
  local packages=() actions=()
  # An engine that is installed but stopped, docker-ce included, is only started.
  if ! have dockerd; then
    # mmdebstrap, uidmap and the keyring make the base image where it cannot be pulled.
    packages=(docker.io ca-certificates mmdebstrap uidmap debian-archive-keyring)
    # Where the kernel has AppArmor on, no container starts without its tools.
    if grep -qs Y /sys/module/apparmor/parameters/enabled; then packages+=(apparmor); fi
    actions+=("install ${packages[*]} with apt-get")
  fi
  have docker || actions+=('install docker-cli, if the client is a package of its own')
  actions+=('start the Docker engine')
  ((EUID == 0)) || actions+=("give $(id -un) the docker group and the engine's socket, which amounts to root access")
  get_consent 'No Docker engine answers.' "${actions[@]}"

  if ((${#packages[@]} > 0)); then apt_install "${packages[@]}"; fi
  # From Debian 13 on, docker.io no longer holds the client.
  have docker || apt_install docker-cli
  step 'Starting the Docker engine' as_root bash scripts/lib/start-engine.sh ||
    fail 'the Docker engine did not start, for the reason above.'
  ((EUID == 0)) || grant_engine_access
}

# A new group counts only from the next login. Owning the socket covers this one: the engine, as root,
# does not mind, and the group keeps its access.
grant_engine_access() {
  if getent group docker >/dev/null; then
    as_root usermod -aG docker "$(id -un)" || say 'You could not be added to the docker group.'
  fi
  [[ -w $ENGINE_SOCKET ]] || as_root chown "$EUID" "$ENGINE_SOCKET"
}

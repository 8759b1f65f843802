# shellcheck shell=bash
# Finds the Docker engine as the docker CLI does, and says what to do where setup cannot provide one.

ensure_engine() {
  engine_answers && return

  refuse_if_denied
  refuse_if_mismatched
  refuse_if_chosen_elsewhere
  if [[ $(command -v docker) == /snap/* ]]; then
    fail 'Docker is installed as a snap, and does not answer.' 'Start it: sudo snap start docker'
  fi
  [[ $(system_family) == debian ]] || fail 'no Docker engine answers.' "$(engine_advice)"

  provide_engine
  engine_answers || fail 'the Docker engine still does not answer.' "$engine_error"
}

# Leaves the client's complaint in $engine_error.
engine_answers() {
  engine_error='The docker command is not installed.'
  have docker || return

  # A hung engine accepts the connection and never replies. macOS has no timeout command.
  local probe=(docker version)
  if have timeout; then probe=(timeout --foreground 20 "${probe[@]}"); fi
  engine_error=$("${probe[@]}" 2>&1 >/dev/null </dev/null) && return
  engine_error=${engine_error:-It did not reply within 20 s.}
  return 1
}

refuse_if_denied() {
  [[ $engine_error == *'permission denied'*'unix://'* ]] || return 0

  local fix="Run \"sudo usermod -aG docker \$USER\", then log in again or run \"newgrp docker\"."
  # Given a name, id reads the group file; without one, it shows the groups of this login.
  if [[ " $(id -nG "$(id -un)" 2>&1) " == *' docker '* && " $(id -nG) " != *' docker '* ]]; then
    fix='You joined the docker group after this login. Log in again, or run "newgrp docker".'
  fi
  fail "you are not allowed to use the Docker engine's socket." "$engine_error" "$fix"
}

refuse_if_mismatched() {
  [[ $engine_error == *'mum supported API version'* ]] || return 0
  fail 'the docker command and the engine share no version of the API.' "$engine_error" \
    "Install a docker command of the engine's own version, and unset DOCKER_API_VERSION."
}

# Berth would go on calling the chosen engine, so starting another would help nobody.
refuse_if_chosen_elsewhere() {
  if [[ -n ${DOCKER_HOST:-} ]]; then
    fail "the engine at DOCKER_HOST ($DOCKER_HOST) does not answer." "$engine_error" \
      "Start that engine, or unset DOCKER_HOST to use this machine's own."
  fi

  local context=${DOCKER_CONTEXT:-} switch='unset DOCKER_CONTEXT'
  if [[ -z $context ]] && have docker; then
    switch='run "docker context use default"'
    context=$(docker context inspect --format '{{.Name}}' 2>/dev/null) ||
      fail 'the current Docker context cannot be read.' "$engine_error" "Repair it, or $switch."
  fi
  if [[ ${context:-default} != default ]]; then
    fail "the engine of the Docker context \"$context\" does not answer." "$engine_error" \
      "Start that engine, or $switch to use this machine's own."
  fi
}

engine_advice() {
  local install start='sudo systemctl enable --now docker' join="sudo usermod -aG docker \$USER"
  case $(system_family) in
  macos)
    echo 'Start Docker Desktop, or install and start Colima: brew install colima docker && colima start'
    return
    ;;
  fedora) install='sudo dnf install moby-engine   # on RHEL and its rebuilds, docker-ce from Docker' ;;
  arch) install='sudo pacman -S docker' ;;
  suse) install='sudo zypper install docker' ;;
  alpine) install='sudo apk add docker' start='sudo rc-service docker start' join="sudo addgroup \$USER docker" ;;
  *)
    echo 'Install and start Docker Engine 20.10 or later, with its docker command.'
    return
    ;;
  esac

  echo 'Run these, then log in again:'
  have dockerd || echo "  $install"
  printf '  %s\n' "$start" "$join"
}

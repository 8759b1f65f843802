#!/bin/bash
# Runs once, as root, while the site image is built.
set -euo pipefail
cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive

add_agent() {
  # First after root, so that the name wins when a system account has the same number.
  sed -i "1a agent:x:$AGENT_UID:$AGENT_GID:Berth agent:/root:/bin/bash" /etc/passwd
  sed -i '1a agent:*:1::::::' /etc/shadow
  sed -i "1a agent:x:$AGENT_GID:" /etc/group
  sed -i '1a agent:!::' /etc/gshadow
  cat > /etc/sudoers.d/berth <<'SUDOERS'
agent ALL=(ALL:ALL) NOPASSWD: ALL
Defaults !fqdn
Defaults env_keep += "DEBIAN_FRONTEND PAGER GIT_PAGER GIT_TERMINAL_PROMPT PIP_NO_INPUT"
Defaults env_keep += "NODE_EXTRA_CA_CERTS PIP_CERT REQUESTS_CA_BUNDLE SSL_CERT_FILE"
SUDOERS
  chmod 0440 /etc/sudoers.d/berth
}

name_own_processes() {
  # Under these names they outlive `pkill sleep` and `pkill python`, and never count as the user's work.
  install -D -m 0755 berth-main /usr/lib/berth/berth-main
  ln -s /usr/bin/sleep /usr/lib/berth/berth-idle
  ln -s /usr/bin/python3 /usr/lib/berth/berth-guest
}

silence_prompts() {
  echo 'APT::Get::Assume-Yes "true";' > /etc/apt/apt.conf.d/90berth
  echo 'Dpkg::Options { "--force-confdef"; "--force-confold"; };' >> /etc/apt/apt.conf.d/90berth
  printf '[global]\nbreak-system-packages = true\nroot-user-action = ignore\n' > /etc/pip.conf
}

trust_ca_bundle() {
  [ -s ca-bundle.pem ] || return 0
  # Added to Debian's roots, because such a file often holds a company's own authority alone.
  mkdir /usr/share/ca-certificates/berth
  awk '/BEGIN CERTIFICATE/ { close(file); file = "/usr/share/ca-certificates/berth/berth-" ++n ".crt" }
       /BEGIN CERTIFICATE/, /END CERTIFICATE/ { print > file }' ca-bundle.pem
  (cd /usr/share/ca-certificates && ls berth/*) >> /etc/ca-certificates.conf
  update-ca-certificates > /dev/null 2>&1
}

follow_time_zone() {
  # Berth mounts /opt/zone. An upgrade of tzdata would point the link elsewhere, so dpkg puts it back.
  ln -sfn /opt/zone/localtime /etc/localtime
  echo 'post-invoke=ln -sfn /opt/zone/localtime /etc/localtime' > /etc/dpkg/dpkg.cfg.d/berth-zone
}

install_extras() {
  local apt pip npm
  mapfile -t apt < apt.txt
  mapfile -t pip < pip.txt
  mapfile -t npm < npm.txt
  if ((${#npm[@]})) && ! command -v npm > /dev/null; then apt+=(nodejs npm); fi
  if ((${#apt[@]})); then
    apt-get update
    apt-get install --no-install-recommends -- "${apt[@]}"
    apt-get clean
  fi
  if ((${#pip[@]})); then pip install --no-cache-dir -- "${pip[@]}"; fi
  if ((${#npm[@]})); then npm install --global --cache /tmp/site/npm-cache -- "${npm[@]}"; fi
}

add_agent
name_own_processes
silence_prompts
trust_ca_bundle
install_extras
follow_time_zone

#!/bin/bash
# Runs last, as root, while the site image is built. A folder of the user's will be mounted at /usr/local.
set -euo pipefail
cd "$(dirname "$0")"

vacate_usr_local() {
  mv /usr/local /opt/image
  mkdir /usr/local
  install -m 0644 berth_site.py /usr/lib/python3/dist-packages/
  echo 'import berth_site' > /usr/lib/python3/dist-packages/berth.pth
  python3 -m py_compile /usr/lib/python3/dist-packages/berth_site.py
}

share_paths() {
  cat > /etc/sudoers.d/berth-installs <<SUDOERS
Defaults secure_path="$PATH"
Defaults env_keep += "NODE_PATH"
Defaults>root env_file=/etc/berth-sudo.env
SUDOERS
  chmod 0440 /etc/sudoers.d/berth-installs
  # Root has the same home, and its files in the caches there would break the next install without sudo.
  printf 'PIP_CACHE_DIR=/var/cache/pip\nnpm_config_cache=/var/cache/npm\n' > /etc/berth-sudo.env
  # A login shell sets a PATH of its own.
  echo "PATH=\$HOME/.local/bin:$PATH" > /etc/profile.d/berth.sh
}

let_skills_import() {
  [ -x /usr/bin/node ] || return 0
  install -m 0644 global-imports.mjs /usr/lib/berth/
  install -D -m 0755 node /opt/image/bin/node
}

add_hooks() {
  install -m 0755 berth-hook /usr/lib/berth/
  cat > /etc/dpkg/dpkg.cfg.d/berth-hooks <<'DPKG'
pre-invoke=exec /usr/lib/berth/berth-hook before-dpkg
post-invoke=/usr/lib/berth/berth-hook after-dpkg
DPKG
  cat > /etc/apt/apt.conf.d/90berth-hooks <<'APT'
DPkg::Post-Invoke { "/usr/lib/berth/berth-hook after-apt"; };
APT::Keep-Downloaded-Packages "false";
APT
  echo 'session optional pam_exec.so quiet seteuid type=close_session /usr/lib/berth/berth-hook after-sudo' \
    | tee -a /etc/pam.d/sudo >> /etc/pam.d/sudo-i
}

# What differs from this copy is the user's doing. guest/apt_state.py reads it.
copy_package_state() {
  mkdir -p /var/lib/berth/image
  cp -a --parents /var/lib/dpkg/status /var/lib/apt/extended_states /etc/apt /usr/share/keyrings /var/lib/berth/image
  echo '{}' > /var/lib/berth/seen.json
}

vacate_usr_local
share_paths
let_skills_import
add_hooks
copy_package_state

# shellcheck shell=bash
# Which system this is, and how packages get onto it.

have() {
  command -v "$1" >/dev/null
}

# Prints macos, debian, fedora, arch, suse, alpine or other. A derivative counts as its parent.
system_family() {
  local names=''
  case $(uname -s) in
  Darwin) names=macos ;;
  Linux) names=$(grep -sE '^ID(_LIKE)?=' /etc/os-release) || true ;;
  esac

  case $names in
  macos) echo macos ;;
  *debian* | *ubuntu*) echo debian ;;
  *fedora*) echo fedora ;;
  *arch*) echo arch ;;
  *suse*) echo suse ;;
  *alpine*) echo alpine ;;
  *) echo other ;;
  esac
}

# Call get_consent first.
apt_install() {
  if [[ -z $package_lists_fresh ]]; then
    # One dead third-party source fails the update. If it mattered, the install says so.
    step 'Updating the package lists' as_root apt-get -q update || say 'Going on with the lists at hand.'
    package_lists_fresh=yes
  fi

  # --no-remove: never make room by uninstalling something, such as another Docker.
  # The lock timeout outlasts the automatic upgrade that a new machine runs at first boot.
  step "Installing $*" as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qy -o DPkg::Lock::Timeout=300 install --no-install-recommends --no-remove "$@" ||
    fail 'apt-get failed, for the reason above.' "To try it by hand: sudo apt-get install $*"
}

package_lists_fresh=''

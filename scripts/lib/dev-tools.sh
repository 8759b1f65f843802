# shellcheck shell=bash
# The linters, a browser, and the programs with which the tests run other engines and drop privileges.

ensure_dev_tools() {
  local packages=() tool
  for tool in shellcheck flake8 mypy; do
    have "$tool" || packages+=("$tool")
  done
  if [[ -z ${CHROMIUM:-} ]]; then
    have chromium || packages+=(chromium)
    # It makes the browser tests much cheaper. They can do without it, and Ubuntu does not have it.
    if grep -qsx ID=debian /etc/os-release; then
      have chromium-headless-shell || packages+=(chromium-headless-shell)
    fi
  fi
  if [[ $(uname -s) == Linux ]]; then
    have ip || packages+=(iproute2)
    { have nsenter && have setpriv; } || packages+=(util-linux)
    have podman || packages+=(podman)
    # Docker's own packages bring a runc, which Debian's would push out.
    have runc || packages+=(runc)
    for tool in netavark aardvark-dns catatonit; do
      have "$tool" || [[ -x /usr/lib/podman/$tool || -x /usr/libexec/podman/$tool ]] || packages+=("$tool")
    done
  fi
  ((${#packages[@]} > 0)) || return 0

  case $(system_family) in
  debian) ;;
  macos) fail 'the tests need more tools.' "Install them: brew install ${packages[*]}" ;;
  *) fail 'the tests need more tools.' "Install your system's packages for: ${packages[*]}" ;;
  esac
  get_consent 'The tests need more tools.' "install ${packages[*]} with apt-get"
  apt_install "${packages[@]}"
}

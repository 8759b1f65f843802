# shellcheck shell=bash
# Nothing outside the clone changes before get_consent has returned.

# get_consent REASON ACTION...: lists the actions, and returns only if they may and can be done as root.
get_consent() {
  say "$1 Setup needs to do this as root:"
  shift
  printf '  - %s\n' "$@" >&2

  if ((EUID != 0)) && ! have sudo; then
    fail 'sudo is not installed.' 'Have an administrator do the above, then try again.'
  fi

  if [[ ${BERTH_YES:-} != 1 ]]; then
    if on_terminal; then
      ask
    elif ((EUID != 0)); then
      fail 'there is no terminal to ask on, so none of this was done.' \
        'Run the command in a terminal, or set BERTH_YES=1 to agree.'
    fi
  fi

  ((EUID == 0)) || unlock_sudo
}

ask() {
  local answer
  read -r -p 'Go ahead? [y/N] ' answer || answer=no
  case $answer in
  [yY] | [yY][eE][sS]) ;;
  *) fail 'none of this was done.' 'Do it yourself, or run the command again and answer "y".' ;;
  esac
}

# Takes the password now, since a prompt in the middle of a step would be overwritten by its clock.
unlock_sudo() {
  if on_terminal; then
    sudo true || fail 'sudo refused.' 'Have an administrator do the above, then try again.'
  else
    sudo -n true || fail 'sudo cannot be used without a terminal here.' 'Run the command in a terminal, or as root.'
  fi
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

on_terminal() {
  [[ -t 0 && -t 2 ]]
}

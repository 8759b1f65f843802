#!/usr/bin/env bash
# Starts the installed engine on its default socket and waits until it answers.
# Unlike its neighbours this file is run, not sourced, because all of it needs root.
set -euo pipefail

readonly PID_FILE=/var/run/docker.pid
readonly LOG=/var/log/docker.log
readonly PATIENCE=90

main() {
  answers && return

  if [[ -d /run/systemd/system ]]; then
    start_with_systemd
  elif is_running dockerd "$PID_FILE"; then
    wait_for_answer
  elif [[ -x /etc/init.d/docker ]] && runlevel >/dev/null 2>&1; then
    clear_leftovers
    service docker start
    wait_for_answer
  else
    clear_leftovers
    start_detached
    wait_for_answer $!
  fi
}

start_with_systemd() {
  # After a few crashes in a row, systemd refuses to start a unit until they are forgotten.
  systemctl reset-failed docker.service docker.socket 2>/dev/null || true
  systemctl start docker.service && answers && return
  journalctl --no-pager --lines 20 --unit docker.service
  exit 1
}

# The engine outlives setup, so it keeps nothing of it: no session, folder, PATH or open file.
# With one inherited pipe left open, whoever reads setup's output would wait for ever.
start_detached() {
  (
    cd /
    umask 022
    for path in /proc/self/fd/*; do
      fd=${path##*/}
      ((fd <= 2)) || exec {fd}>&-
    done
    PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin exec setsid "$dockerd"
  ) </dev/null >>"$LOG" 2>&1 &
}

# A killed engine leaves files that its successor believes. Its own socket and its containers need no
# help: dockerd replaces the first and stops the others.
clear_leftovers() {
  # dockerd takes any process with the recorded id, even a zombie or a stranger, for its predecessor.
  rm -f "$PID_FILE"
  local managed=/var/run/docker/containerd
  is_running containerd $managed/containerd.pid || rm -f $managed/containerd.{pid,sock,sock.ttrpc}

  # If this socket exists, dockerd waits for a system-wide containerd instead of starting its own.
  local shared=/run/containerd/containerd.sock dead='failed to dial|connection refused'
  if [[ -S $shared && $(ctr --address $shared --connect-timeout 3s version 2>&1) =~ $dead ]]; then
    rm -f $shared
  fi
}

# is_running NAME PID_FILE: whether the file names a live process of that name.
is_running() {
  local pid stat
  pid=$(cat "$2" 2>/dev/null) && stat=$(cat "/proc/$pid/stat" 2>/dev/null) || return
  [[ $stat == "$pid ($1) "[^ZX]* ]]
}

# wait_for_answer [PID]: gives up early if that process ends.
wait_for_answer() {
  local deadline=$((SECONDS + PATIENCE))
  until answers; do
    if (($# > 0)) && ! kill -0 "$1" 2>/dev/null; then give_up 'dockerd exited.'; fi
    ((SECONDS < deadline)) || give_up "dockerd did not answer within $PATIENCE s."
    sleep 0.2
  done
}

answers() {
  timeout 10 docker --host unix:///var/run/docker.sock version >/dev/null 2>&1
}

give_up() {
  tail -n 15 "$LOG" 2>/dev/null || true
  echo "$1 Its log is $LOG."
  exit 1
}

dockerd=$(command -v dockerd)
main

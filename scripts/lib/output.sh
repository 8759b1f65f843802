# shellcheck shell=bash
# Messages and progress. All of it goes to stderr: stdout belongs to the command that follows setup.

# Prints each argument as a line.
say() {
  printf '%s\n' "$@" >&2
}

fail() {
  say "Setup stopped: $1" "${@:2}"
  exit 1
}

# step LABEL COMMAND...: shows that COMMAND is under way, and the end of its output if it fails.
# The whole output stays in $step_output.
step() {
  local label=$1 started=$SECONDS status=0 ticker
  shift

  if [[ -t 2 ]]; then printf '%s...' "$label" >&2; else say "$label..."; fi
  tick "$label" &
  ticker=$!
  step_output=$("$@" </dev/null 2>&1) || status=$?
  kill "$ticker" 2>/dev/null || true
  wait "$ticker" 2>/dev/null || true

  if [[ -t 2 ]]; then printf '\r\033[K' >&2; fi
  if ((status == 0)); then
    say "$label: done in $((SECONDS - started)) s"
  else
    say "$label: failed"
    tail -n 40 <<<"$step_output" | sed 's/^/  | /' >&2
  fi
  return "$status"
}

# A running clock on a terminal, and a line now and then in a log.
tick() {
  local elapsed=0
  # Ctrl-C does not reach a background job, so this one watches for the end of setup.
  while sleep 1 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
    elapsed=$((elapsed + 1))
    if [[ -t 2 ]]; then
      printf '\r%s... %d s' "$1" "$elapsed" >&2
    elif ((elapsed % 15 == 0)); then
      say "  still working after $elapsed s"
    fi
  done
}

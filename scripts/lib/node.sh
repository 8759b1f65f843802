# shellcheck shell=bash
# Node, the npm packages and the build. Each stamp lies in the folder it describes and is written last,
# so a folder that was deleted or half made is made again.

readonly PACKAGES_STAMP=node_modules/.setup-stamp
readonly BUILD_STAMP=dist/.setup-stamp

check_node() {
  local advice='Install a current release from your package manager or with a version manager such as nvm.'
  have node || fail 'Berth needs Node.js 20.19 or later, and none is installed.' "$advice"

  local version major minor
  version=$(node --version)
  IFS=. read -r major minor _ <<<"${version#v}"
  ((major > 20 || (major == 20 && minor >= 19))) ||
    fail "Berth needs Node.js 20.19 or later, and this is $version." "$advice"
}

ensure_npm_packages() {
  local wanted
  # A native addon fits one Node ABI on one platform.
  wanted="$(cksum <package-lock.json) $(node -p '[process.versions.modules, process.platform, process.arch].join()')"
  stamp_matches "$PACKAGES_STAMP" "$wanted" && return

  have npm || fail 'npm is not installed.' 'Install it from where you got Node.js.'
  npm_ci || { provide_compiler && npm_ci; } || fail 'npm ci failed, for the reason above.'
  mkdir -p node_modules
  echo "$wanted" >"$PACKAGES_STAMP"
}

ensure_build() {
  local wanted
  wanted=$(find src scripts/build tsconfig.json vite.config.ts package.json -type f -exec cksum {} + | LC_ALL=C sort | cksum)
  stamp_matches "$BUILD_STAMP" "$wanted" && return

  # tsc never deletes the output of a source file that is gone.
  rm -rf dist
  step 'Building' npm run --silent build || fail 'the build failed, for the reason above.'
  echo "$wanted" >"$BUILD_STAMP"
}

stamp_matches() {
  [[ -f $1 && $(<"$1") == "$2" ]]
}

# The build needs the dev dependencies, which NODE_ENV=production would leave out.
npm_ci() {
  step 'Installing npm packages (SQLite may compile for 2 minutes)' npm ci --include=dev --no-audit --no-fund
}

# Most machines get a prebuilt SQLite, so a compiler is only asked for once npm has missed it.
# Returns 1 if that is not why npm failed.
provide_compiler() {
  # shellcheck disable=SC2154 # Set by step.
  [[ $step_output == *'gyp ERR!'* ]] || return 1

  local missing=() tool
  for tool in python3 make g++; do
    have "$tool" || missing+=("$tool")
  done
  # macOS has stubs under these names even when the tools are absent.
  if [[ $(system_family) == macos ]] && ! xcode-select --print-path >/dev/null 2>&1; then
    fail 'SQLite has to be compiled, and there is no compiler.' 'Install one: xcode-select --install'
  fi
  ((${#missing[@]} > 0)) || return 1

  [[ $(system_family) == debian ]] ||
    fail 'SQLite has to be compiled, and tools are missing.' "Install your system's packages for: ${missing[*]}"
  get_consent 'SQLite has to be compiled, and tools are missing.' "install ${missing[*]} with apt-get"
  apt_install "${missing[@]}"
}

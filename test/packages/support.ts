import type { Berth, Member } from '../support/berth.ts';
import { docker } from '../support/docker.ts';

// Each makes one package, whose command prints its name and version, in a source below ~/sources.
const MAKERS = String.raw`
mkdir -p ~/sources/{apt,pip,npm}

# deb NAME VERSION [control lines] [postinst]
deb() (
  cd "$(mktemp -d)"; mkdir -p p/DEBIAN p/usr/bin
  printf "Package: $1\nVersion: $2\nArchitecture: all\nMaintainer: test\nDescription: test\n$3" > p/DEBIAN/control
  printf '#!/bin/sh\necho %s %s\n' "$1" "$2" > "p/usr/bin/$1"; chmod +x "p/usr/bin/$1"
  [ -z "$4" ] || { printf '#!/bin/sh\n%s\n' "$4" > p/DEBIAN/postinst; chmod +x p/DEBIAN/postinst; }
  dpkg-deb -Znone --root-owner-group --build p ~/sources/apt/"$1-$(echo "$2" | tr : _).deb" > /dev/null
)

# Makes the .deb files so far apt's only source.
publish() (
  cd ~/sources/apt
  for file in *.deb; do
    dpkg-deb --field "$file"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$file" "$(stat -c %s "$file")" "$(sha256sum < "$file" | cut -c -64)"
  done > Packages
  echo 'deb [trusted=yes] file:/root/sources/apt ./' | sudo tee /etc/apt/sources.list.d/test.list > /dev/null
  sudo rm -f /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources
)

# wheel NAME VERSION [metadata lines]
wheel() (
  cd "$(mktemp -d)"; info=$1-$2.dist-info; mkdir "$1" "$info"
  echo "def main(): print('$1 $2')" > "$1/__init__.py"
  printf "Metadata-Version: 2.1\nName: $1\nVersion: $2\n$3" > "$info/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' > "$info/WHEEL"
  printf '[console_scripts]\n%s = %s:main\n' "$1" "$1" > "$info/entry_points.txt"; touch "$info/RECORD"
  python3 -S -m zipfile -c ~/sources/pip/"$1-$2-py3-none-any.whl" "$1" "$info"
  mkdir -p ~/.config/pip; printf '[global]\nno-index = true\nfind-links = /root/sources/pip\n' > ~/.config/pip/pip.conf
)

# tarball NAME VERSION [more of package.json]
tarball() (
  cd "$(mktemp -d)"; mkdir package
  printf '{"name":"%s","version":"%s","bin":"index.js"%s}' "$1" "$2" "$3" > package/package.json
  printf '#!/usr/bin/env node\nconsole.log("%s %s")\n' "$1" "$2" > package/index.js
  tar czf ~/sources/npm/"$1-$2.tgz" package
)
`;

/** Runs a script that must succeed throughout, and that may call the functions above. */
export function make(user: Member, script: string): Promise<string> {
  return user.sh(`set -e\n${MAKERS}\n${script}`);
}

export const REGISTRY_PORT = 4873;

/** Serves ~/sources/npm as npm's registry, on the container's loopback. */
export async function serveRegistry(user: Member): Promise<void> {
  await user.put(
    'registry.py',
    `
import glob, http.server, json, os, tarfile
class Registry(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        files = sorted(glob.glob(self.path[1:] + "-[0-9]*.tgz"))
        if not files:
            return super().do_GET()
        found = [json.load(tarfile.open(file).extractfile("package/package.json")) for file in files]
        versions = {each["version"]: {**each, "dist": {"tarball": "http://127.0.0.1:${REGISTRY_PORT}/" + file}} for each, file in zip(found, files)}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"name": self.path[1:], "versions": versions, "dist-tags": {"latest": found[-1]["version"]}}).encode())
os.chdir("/root/sources/npm")
http.server.ThreadingHTTPServer(("127.0.0.1", ${REGISTRY_PORT}), Registry).serve_forever()`,
  );
  await user.sh(`python3 registry.py > /dev/null 2>&1 &
    echo registry=http://127.0.0.1:${REGISTRY_PORT} > .npmrc
    until curl -so /dev/null 127.0.0.1:${REGISTRY_PORT}; do sleep .1; done`);
}

/** Call this before the first user. Berth then uses this network, which has no way out. */
export async function cutOffNetwork(berth: Berth): Promise<void> {
  const installation = berth.installation();
  await docker(
    'network',
    'create',
    '--internal',
    `--label=berth.installation=${installation}`,
    `berth-${installation}-internet`,
  );
}

/** The names of the .deb files that are kept for a user. */
export async function keptFiles(user: Member): Promise<string[]> {
  return (await user.sh('ls /usr/local/.berth/debs')).split('\n').filter(Boolean);
}

# Berth's daemon. Its context is the root of the checkout; see docs/deploy.md.
# It must work with the classic builder: no heredocs and no `RUN --mount`.
ARG BASE_IMAGE=debian:trixie-slim

FROM ${BASE_IMAGE} AS node
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates docker-cli nodejs tini \
 && apt-get clean && rm -rf /var/lib/apt/lists/*

FROM node AS build
ARG DEBIAN_FRONTEND=noninteractive
# The compiler is for SQLite, where no prebuilt binary is in reach.
RUN apt-get update && apt-get install -y --no-install-recommends g++ libnode-dev make npm python3
WORKDIR /build
# The brackets make the last file optional.
COPY package.json package-lock.json scripts/docker/ca-bundle.pe[m] ./
RUN if [ -f ca-bundle.pem ]; then export NODE_EXTRA_CA_CERTS="$PWD/ca-bundle.pem"; fi \
 && npm ci --no-audit --no-fund
COPY . .
RUN npm pack --silent && mkdir /opt/berth && tar -xzf berth-*.tgz -C /opt/berth --strip-components=1 \
 && npm prune --omit=dev --offline --ignore-scripts --no-audit --no-fund && mv node_modules /opt/berth

FROM node
COPY --from=build /opt/berth /opt/berth
RUN ln -s /opt/berth/dist/cli/main.js /usr/local/bin/berth
# No VOLUME: a forgotten mount must be refused, and not become a nameless volume that the next container lacks.
ENV BERTH_DATA_DIR=/var/lib/berth \
    DOCKER_CONFIG=/tmp/docker \
    LANG=C.UTF-8
# At the address that the daemon wrote down, wherever that was set. The first start builds an image.
HEALTHCHECK --interval=30s --timeout=20s --start-period=30m \
  CMD ["node", "-e", "fetch(require(process.env.BERTH_DATA_DIR + '/daemon.json').url + '/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "berth"]
CMD ["serve"]

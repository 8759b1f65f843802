# In this folder: `docker compose up --detach`, then `docker compose logs` for the link that makes the admin.
# Settings go in .env beside this file, and more mounts in compose.override.yaml. See docs/deploy.md.
name: berth

services:
  berth:
    image: berth-daemon
    # It is in no registry, and Compose would ask one for that name before it builds.
    pull_policy: never
    build:
      context: ../..
      dockerfile: scripts/docker/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:trixie-slim}
    restart: unless-stopped
    # Previews, model servers on localhost and the checks of web_fetch then work as they do outside a container.
    network_mode: host
    environment:
      BERTH_HOST:
      BERTH_PORT:
      BERTH_PUBLIC_URL:
      BERTH_IMAGE_VARIANT:
      BERTH_BOOTSTRAP_KEY:
      BERTH_LOG_FORMAT: ${BERTH_LOG_FORMAT:-pretty}
    volumes:
      - ${DATA:-data}:/var/lib/berth
      # Whoever can open this socket is root on the host.
      - ${SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # SELinux would keep it from that socket.
    security_opt: [label=disable]
    # Nothing can be written where the next container would lose it.
    read_only: true
    tmpfs: [/tmp]
    # Berth stops every computer before it exits.
    stop_grace_period: 2m

volumes:
  data:

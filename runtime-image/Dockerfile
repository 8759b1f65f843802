# The tools of a Berth computer. site/Dockerfile then adds what differs between installations.
# Both files must work with the classic builder: no heredocs and no `RUN --mount`.
ARG BASE_IMAGE=debian:trixie-slim

FROM ${BASE_IMAGE} AS base
# `berth image refresh` changes this value, which voids every cached layer below.
ARG REFRESHED_AT=never
ARG DEBIAN_FRONTEND=noninteractive
RUN rm -f /etc/apt/apt.conf.d/docker-clean && echo 'force-unsafe-io' > /etc/dpkg/dpkg.cfg.d/berth \
 && printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d \
 && apt-get update && apt-get upgrade -y \
 && apt-get install -y --no-install-recommends \
      bash ca-certificates curl git procps python3 python3-pip python3-venv ripgrep sudo tzdata \
      nftables openssh-client restic \
 && apt-get clean
# The second line is for Berth's own helper containers: the firewall, snapshots and backups over SFTP.
# The package lists stay, so that `sudo apt-get install` works without an update first.

FROM base AS standard
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install -y --no-install-recommends \
      # Everyday tools.
      bind9-dnsutils file iputils-ping jq less nano nodejs npm sqlite3 unzip vim-tiny wget xz-utils zip \
      # Media, OCR, documents and charts.
      ffmpeg imagemagick poppler-utils tesseract-ocr tesseract-ocr-fra tesseract-ocr-ita \
      python3-docx python3-matplotlib python3-openpyxl python3-pypdf python3-reportlab \
      # What a headless Chromium links against: npm and pip can fetch a browser, but not these.
      fonts-liberation fonts-noto-color-emoji libasound2t64 libatk-bridge2.0-0t64 libatk1.0-0t64 \
      libatspi2.0-0t64 libcairo2 libcups2t64 libdbus-1-3 libdrm2 libgbm1 libglib2.0-0t64 libnspr4 \
      libnss3 libpango-1.0-0 libx11-6 libxcb1 libxcomposite1 libxdamage1 libxext6 libxfixes3 \
      libxkbcommon0 libxrandr2 \
      # For the builtin skills: PDFs in any script, PDFs with a password, and the results of formulas.
      fonts-noto-core fonts-wqy-microhei gnumeric python3-cryptography weasyprint \
 && apt-get clean

FROM standard AS full
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install -y --no-install-recommends \
      build-essential gh pandoc pkg-config python3-dev python3-pandas \
 && apt-get clean

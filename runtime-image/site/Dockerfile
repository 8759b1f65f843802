# What differs between installations, on top of a variant from ../Dockerfile.
# Berth adds ca-bundle.pem, apt.txt, pip.txt and npm.txt to the build context; each may be empty.
ARG TOOLS_IMAGE
FROM ${TOOLS_IMAGE}
LABEL berth.layer=site

ENV LANG=C.UTF-8 \
    HOME=/root \
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt \
    REQUESTS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt

ARG AGENT_UID
ARG AGENT_GID
COPY . /tmp/site
RUN bash /tmp/site/configure.sh && rm -rf /tmp/site

WORKDIR /root
CMD ["/usr/lib/berth/berth-main"]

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
# /usr/local is the user's own, /opt/tools is the box's, and /opt/image has what the image put in /usr/local.
ENV PATH=/usr/local/sbin:/usr/local/bin:/opt/tools/bin:/opt/image/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    NODE_PATH=/usr/local/lib/node_modules:/opt/image/lib/node_modules
RUN bash /tmp/site/configure.sh && bash /tmp/site/make-installs-last.sh && rm -rf /tmp/site

WORKDIR /root
CMD ["/usr/lib/berth/berth-main"]

# Build from the repository's root: docker build -f deploy/Dockerfile -t unsorry-worker:0.1.0 .
FROM node:22-bookworm-slim AS build
WORKDIR /opt/unsorry
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -r src deploy

FROM node:22-bookworm-slim
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# Debian drops a version from its archive when a security update replaces it, so none is pinned.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client procps tini \
  && rm -rf /var/lib/apt/lists/*

# The text of the queue's lean-toolchain file. A worker refuses a queue that asks for another.
ARG LEAN_TOOLCHAIN=leanprover/lean4:v4.33.1
ENV ELAN_HOME=/opt/elan PATH=/opt/elan/bin:$PATH
RUN curl -fsSL "https://github.com/leanprover/elan/releases/latest/download/elan-$(uname -m)-unknown-linux-gnu.tar.gz" \
  | tar -xz -C /tmp \
  && /tmp/elan-init -y --no-modify-path --default-toolchain "$LEAN_TOOLCHAIN" \
  && ln -s "$(lean --print-prefix)" /opt/lean \
  && /opt/lean/bin/lean --version \
  && chmod -R a+rX /opt/elan \
  && rm /tmp/elan-init

COPY --from=build /opt/unsorry /opt/unsorry
COPY --chmod=755 deploy/start-worker.sh /usr/local/bin/start-worker
RUN ln -s /opt/unsorry/dist/cli/main.js /usr/local/bin/unsorry && install -d -o 1000 -g 1000 /work

USER 1000:1000
ENV HOME=/work/home
WORKDIR /work
EXPOSE 9464
HEALTHCHECK --start-period=15m --timeout=5s CMD ["curl", "-fsS", "http://127.0.0.1:9464/readyz"]
# Each Lean process has a watcher that outlives its parent for a moment, and something must reap it.
ENTRYPOINT ["tini", "--"]
CMD ["start-worker"]

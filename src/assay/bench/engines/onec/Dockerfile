# The image for `--engine 1c`. The build context is a directory that contains 1C's Linux installer,
# setup-*.run, and any licence files, *.lic. Do not publish the image: it contains both.
FROM debian:bookworm-slim

# Python runs the supervisor that enforces the limits. 1C needs a display even in batch mode.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        python3 libnss-wrapper locales procps xvfb xauth fontconfig fonts-liberation \
        libgtk-3-0 libwebkit2gtk-4.0-37 libglu1-mesa libgsf-1-114 libodbc2 libsm6 libxxf86vm1 \
    && localedef -i ru_RU -f UTF-8 ru_RU.UTF-8 \
    && rm -rf /var/lib/apt/lists/*

ARG COMPONENTS=client_full,ru
RUN --mount=type=bind,target=/distribution \
    install -m 755 /distribution/setup-*.run /tmp/setup.run \
    && /tmp/setup.run --mode unattended --enable-components "$COMPONENTS" \
    && rm /tmp/setup.run \
    && mkdir -p /var/1C/licenses \
    && find /distribution -maxdepth 1 -name '*.lic' -exec install -m 644 {} /var/1C/licenses/ ';'

# Assay runs only `assay-1cv8`. The image is read-only, so logcfg.xml is a symlink to a per-run file,
# and nss_wrapper supplies a name and a home directory for the caller's user id.
RUN program="$(find /opt -type f \( -name 1cv8 -o -name 1cv8t \) | head -n 1)" \
    && test -n "$program" \
    && directory="$(dirname "$program")" \
    && rm -f "$directory/libstdc++.so.6" "$directory/libgcc_s.so.1" \
    && for conf in "$directory/conf" "$directory/../../conf"; do \
        mkdir -p "$conf" && ln -sf /tmp/logcfg.xml "$conf/logcfg.xml" || exit 1; \
    done \
    && printf '%s\n' \
        '#!/bin/sh' \
        "if [ \"\$1\" = --version ]; then echo $(basename "$directory"); exit; fi" \
        'if [ -f logcfg.xml ]; then cp logcfg.xml /tmp/; fi' \
        'echo "assay:x:$(id -u):$(id -g)::$HOME:/bin/sh" > /tmp/passwd' \
        'export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group' \
        "exec xvfb-run --auto-servernum $program \"\$@\"" \
        > /usr/local/bin/assay-1cv8 \
    && chmod 755 /usr/local/bin/assay-1cv8

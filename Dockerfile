# One image for the flow, Prefect's server, and Dask's scheduler and workers.
ARG BASE_IMAGE=debian:bookworm-slim

# `--build-context curves=FOLDER` replaces this stage, and derives an image with your own curves.
FROM scratch AS curves
COPY LICENSE /

FROM ${BASE_IMAGE} AS python
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates python3 \
 && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/lfo/venv/bin:$PATH LFO_CACHE=/opt/lfo/cache LFO_CURVES=/opt/lfo/curves
# Empty suits any x86-64 machine. "-mavx2 -mfma" is faster where every worker has those.
ARG LFO_CXXFLAGS=""
ENV LFO_CXXFLAGS=${LFO_CXXFLAGS}

FROM python AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-venv \
 && python3 -m venv /opt/uv \
 && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/lfo/venv UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON=/usr/bin/python3
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --locked --no-dev --all-extras --no-install-project
COPY README.md LICENSE ./
COPY stan stan
COPY lfo_core lfo_core
COPY flows flows
RUN /opt/uv/bin/uv sync --locked --no-dev --all-extras --no-editable && lfo compile
COPY --from=curves / /curves
# To run, the programs need three libraries, and the files that name their build.
RUN mkdir $LFO_CURVES \
 && find /curves -maxdepth 1 -name '*.stan' -exec install --mode 644 {} $LFO_CURVES ';' \
 && lfo compile \
 && mkdir /runtime \
 && tar --create --file /runtime.tar \
      $LFO_CURVES \
      $LFO_CACHE/programs \
      $LFO_CACHE/cmdstan-*/.complete \
      $LFO_CACHE/cmdstan-*/bin/cmdstan/makefile \
      $LFO_CACHE/cmdstan-*/bin/cmdstan/make/local \
      $LFO_CACHE/cmdstan-*/lib/libtbb*.so* \
      $LFO_CACHE/cmdstan-*/lib/libstdc++.so* \
      $LFO_CACHE/cmdstan-*/lib/libgcc_s.so* \
 && tar --extract --file /runtime.tar --directory /runtime

FROM python
COPY --from=build /opt/lfo/venv /opt/lfo/venv
COPY --from=build /runtime/opt/lfo /opt/lfo
RUN useradd --uid 10001 --no-create-home --home-dir /tmp lfo \
 && install --directory --owner lfo --mode 700 $LFO_CACHE/store
ENV HOME=/tmp \
    PREFECT_HOME=/tmp/prefect \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/tmp/prefect-ui \
    PYTHONUNBUFFERED=1 \
    DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false \
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS=false
USER 10001
WORKDIR /tmp
CMD ["lfo-service", "--help"]

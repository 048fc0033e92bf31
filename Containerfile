# gpusol's image. It has no CUDA: the container runtime mounts the node's own driver.
#
#   podman build --tag gpusol .
#   podman build --tag gpusol-detector --target detector .
#
# docker also needs --file Containerfile. See docs/kubernetes.md.
ARG BASE=debian:12-slim
# Older releases report a node as healthy until their first check has run.
ARG DETECTOR=registry.k8s.io/node-problem-detector/node-problem-detector:v0.8.20

FROM $BASE AS build
COPY . /source
RUN BUILD_DIR=/build CONFIGURE_FLAGS=--prefix=/usr /source/bootstrap build && \
    make -s -C /build install-strip DESTDIR=/staged

FROM $BASE AS runtime
RUN apt-get update -qq && \
    apt-get install -qq -y --no-install-recommends \
        libhwloc15 libjansson4 libnuma1 libsmartcols1 libssl3 libstdc++6 && \
    rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr/bin/gpusol /usr/bin/
COPY LICENSE /usr/share/doc/gpusol/
# compute brings libcuda and its PTX compiler, and utility brings NVML.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Some device plug-ins mount the driver here, and tell the linker nothing.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
# The driver keeps compiled kernels in a home directory, and this user has none.
ENV CUDA_CACHE_PATH=/tmp/cuda-cache
USER 65534:65534
WORKDIR /tmp

FROM $DETECTOR AS upstream

FROM runtime AS detector
# The plug-in asks the API server for the node's condition.
USER 0
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends curl && \
    rm -rf /var/lib/apt/lists/*
USER 65534:65534
COPY --from=upstream /node-problem-detector /usr/bin/
COPY --from=build --chmod=755 /staged/usr/share/doc/gpusol/contrib/kubernetes/gpusol-detector-plugin \
    /usr/bin/
ENTRYPOINT ["node-problem-detector"]

FROM runtime
ENTRYPOINT ["gpusol"]
CMD ["check"]

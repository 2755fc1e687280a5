# Any image with Python 3.11+ and venv will do.
ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv /opt/clawplane
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY protos protos
COPY services services
COPY facade facade
RUN /opt/clawplane/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM ${BASE_IMAGE}
# New volumes take their owner from these folders.
RUN useradd --uid 10001 --no-create-home clawplane \
    && install --directory --owner clawplane --mode 700 /data /keys
COPY --from=build /opt/clawplane /opt/clawplane
ENV PATH=/opt/clawplane/bin:$PATH \
    CLAWPLANE_HOST=0.0.0.0 \
    CLAWPLANE_STATE_DIR=/data \
    HF_HOME=/data/models
USER clawplane
EXPOSE 7780 7781
ENTRYPOINT ["clawplane"]
CMD ["up"]

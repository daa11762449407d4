FROM python:3.12-slim

# LightGBM needs the OpenMP library.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source pip install --no-cache-dir '/source[cluster]'

RUN useradd --create-home catalink && install --directory --owner catalink /workspace /workspace/cache
USER catalink
ENV CATALINK_HOME=/workspace
VOLUME /workspace
WORKDIR /workspace

ENTRYPOINT ["catalink"]
CMD ["--help"]

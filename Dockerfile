FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-cjk \
    && rm -r /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && rm -r /src \
    && useradd --create-home --uid 1000 homeroom \
    && install -d -o homeroom -g homeroom /data

USER homeroom
WORKDIR /data
ENV HOMEROOM_DATA_DIR=/data HOMEROOM_HOST=0.0.0.0 HOMEROOM_PORT=8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD \
    ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["homeroom"]
CMD ["serve"]

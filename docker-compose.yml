services:
  homeroom:
    build: .
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      HOMEROOM_DATA_DIR: /data
      HOMEROOM_HOST: 0.0.0.0
      HOMEROOM_PORT: "8080"
      HOMEROOM_REDIS_URL: redis://redis:6379/0
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - data:/data
    stop_grace_period: 30s
    depends_on:
      redis:
        condition: service_healthy

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    user: redis
    volumes:
      - redis:/data
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 10s
      timeout: 3s

  # Put HOMEROOM_OTLP_URL=http://jaeger:4318 in .env, then: docker compose --profile jaeger up
  jaeger:
    image: jaegertracing/jaeger:2.10.0
    profiles: [jaeger]
    restart: unless-stopped
    ports:
      - "127.0.0.1:16686:16686"

  # Several machines' set-up on one. Put POSTGRES_PASSWORD (letters and digits) in .env, then:
  #   docker compose --profile school up -d --scale worker=3 serve worker
  serve: &clustered
    build: .
    profiles: [school]
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      HOMEROOM_DATA_DIR: /data
      HOMEROOM_HOST: 0.0.0.0
      HOMEROOM_PORT: "8080"
      HOMEROOM_REDIS_URL: redis://redis:6379/0
      HOMEROOM_DATABASE_URL: postgresql://homeroom:${POSTGRES_PASSWORD:-}@postgres/homeroom
      HOMEROOM_CHROMA_URL: http://chroma:8000
    ports:
      - "127.0.0.1:8080:8080"
    stop_grace_period: 30s
    depends_on:
      redis:
        condition: service_healthy
      postgres:
        condition: service_healthy
      chroma:
        condition: service_started

  worker:
    <<: *clustered
    command: worker
    ports: []
    healthcheck:
      disable: true

  postgres:
    image: postgres:16-alpine
    profiles: [school]
    restart: unless-stopped
    environment:
      POSTGRES_USER: homeroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-U", "homeroom"]
      interval: 5s

  chroma:
    image: chromadb/chroma:1.5.9
    profiles: [school]
    restart: unless-stopped
    volumes:
      - chroma:/data

volumes:
  chroma:
  postgres:
  data:
  redis:

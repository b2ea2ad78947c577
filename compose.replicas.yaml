# Two replicas behind nginx, which ends TLS: `docker compose -f compose.replicas.yaml up`.
# See "Several replicas" in docs/hosting.md.
x-replica: &replica
  extends:
    file: deploy/service.yaml
    service: intraclass
  environment:
    INTRACLASS_PASSWORD: ${INTRACLASS_PASSWORD:?replicas must share a password}
    INTRACLASS_PUBLIC_URL: ${INTRACLASS_PUBLIC_URL:?give the address that people open}
    FORWARDED_ALLOW_IPS: "*" # replicas publish no port, and nginx overwrites the header

services:
  replica1: *replica
  replica2: *replica

  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    security_opt: ["no-new-privileges:true"]
    ports:
      - "${INTRACLASS_PUBLISH:-443}:8443"
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro
      - ${INTRACLASS_TLS_FOLDER:?give the folder that holds fullchain.pem and privkey.pem}:/etc/nginx/tls:ro
    depends_on:
      replica1: { condition: service_healthy, restart: true }
      replica2: { condition: service_healthy, restart: true }

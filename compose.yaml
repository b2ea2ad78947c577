# `docker compose up` starts Intraclass and prints a sign-in link. Settings: docs/hosting.md.
services:
  intraclass:
    extends:
      file: deploy/service.yaml
      service: intraclass
    ports:
      - "${INTRACLASS_PUBLISH:-127.0.0.1:8000}:8000"

# This file has never been built or run.
#
# One image for `benchwright serve` and the workers. From Benchwright's checkout:
#
#   docker build -f deployments/Dockerfile -t benchwright .
#
# Add your targets' own dependencies in an image that starts FROM this one.
FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md /source/
COPY benchwright /source/benchwright
COPY configs /source/configs
COPY flows /source/flows
COPY tasks /source/tasks
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[postgresql]" && rm -r /source

# A checkout that is mounted from the host may belong to another user.
RUN useradd --create-home --uid 1000 benchwright \
    && install -d -o benchwright -m 700 /project /workspace /files \
    && git config --system safe.directory /project
USER benchwright
WORKDIR /project
ENV DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false

CMD ["benchwright", "serve"]

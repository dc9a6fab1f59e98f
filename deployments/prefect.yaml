# Deployments on a work pool, for a team that manages them with `prefect deploy` and not with `benchwright serve`:
#
#   export BENCHWRIGHT_REPOSITORY=git@git.example:team/app.git
#   prefect deploy --all --prefect-file deployments/prefect.yaml
#
# The pool's jobs need Benchwright installed, read access to the repository, BENCHWRIGHT_STORE and BENCHWRIGHT_FILES.
name: benchwright

pull:
  - prefect.deployments.steps.git_clone:
      repository: "{{ $BENCHWRIGHT_REPOSITORY }}"
      branch: main

definitions:
  pool: &pool
    name: benchwright

deployments:
  - name: quickstart # The config's own name, by which a push or the command line finds the pool for its shards.
    entrypoint: benchwright.flows.deployed.run
    parameters:
      config: configs/quickstart.yaml
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    work_pool: *pool

  - name: pushes
    entrypoint: benchwright.flows.deployed.push
    triggers:
      - name: benchwright-on-push
        type: event
        expect: [git.pushed]
        match:
          prefect.resource.id: git.branch.main
        parameters:
          branch: main
          commit: "{{ event.payload.commit }}"
          before: "{{ event.payload.before }}"
          asked_by: "{{ event.payload.pusher }}"
    work_pool: *pool

# Gates a merge request, and posts the summary on it. Include it from .gitlab-ci.yml, and keep deployments/gate.
# Set these CI/CD variables, besides those that your configs read:
#   BENCHWRIGHT_PACKAGE        what pip should install, such as git+<Benchwright's URL>@<tag>
#   BENCHWRIGHT_GITLAB_TOKEN   a project access token with the scope api, masked. Without it nothing is posted.
benchwright:
  image: python:3.11
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install "${BENCHWRIGHT_PACKAGE:?Set the variable BENCHWRIGHT_PACKAGE.}"
  script:
    - env -u BENCHWRIGHT_GITLAB_TOKEN deployments/gate "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
  after_script:
    - |
      if [ -n "${BENCHWRIGHT_GITLAB_TOKEN:-}" ] && [ -s benchwright-report/summary.md ]; then
        # A line that starts with a slash would be a quick action.
        sed 's|^/|\\/|' benchwright-report/summary.md >benchwright-report/note.md
        echo "PRIVATE-TOKEN: $BENCHWRIGHT_GITLAB_TOKEN" | curl --fail --silent --show-error --output /dev/null \
          --header @- --data-urlencode body@benchwright-report/note.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    paths: [benchwright-report/]
    reports:
      junit: benchwright-report/*.xml

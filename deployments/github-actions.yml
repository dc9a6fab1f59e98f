# Gates a pull request, and posts the summary on it. Copy it to .github/workflows/, and keep deployments/gate.
# Set the repository variable BENCHWRIGHT_PACKAGE to what pip should install, such as git+<Benchwright's URL>@<tag>.
name: Benchwright

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: benchwright-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        env:
          PACKAGE: ${{ vars.BENCHWRIGHT_PACKAGE }}
        run: pip install "${PACKAGE:?Set the repository variable BENCHWRIGHT_PACKAGE.}"
      - name: Evaluate
        env:
          BASE: ${{ github.base_ref }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # And whatever else your configs read.
        run: deployments/gate "origin/$BASE"
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('benchwright-report/summary.md') != '' }}
        run: cat benchwright-report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - name: Post it
        # The token of a pull request from a fork cannot write.
        if: ${{ !cancelled() && hashFiles('benchwright-report/summary.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file benchwright-report/summary.md
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: benchwright-report
          path: benchwright-report/

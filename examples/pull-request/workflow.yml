# Save this in .github/workflows, and check.sh in .github. The runner needs cairn on its PATH, and
# the right to read the sources and Cairn's tables.
name: Metrics
on:
  pull_request:
    paths: [definitions/**]
permissions:
  contents: read
  pull-requests: write
jobs:
  diff:
    # Definitions hold SQL, which must not come from a fork.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: .github/check.sh "$PULL_REQUEST" --definitions definitions --warehouse "$WAREHOUSE"
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          WAREHOUSE: ${{ vars.WAREHOUSE }}

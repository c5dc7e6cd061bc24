# Save as .github/workflows/review.yml. It needs the secret ANTHROPIC_API_KEY, and the variable
# TIGHTSHIP_PACKAGE: the URL of a tarball that you made with `npm pack`, or its name in your own registry.
name: Review

# This trigger runs the base branch's copy of this file, with secrets, also for a fork's pull request.
# That is safe only while no step checks out or runs the pull request's code.
on:
  pull_request_target:
    types: [opened, reopened, synchronize, ready_for_review, labeled]

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    # A stranger spends your money only once a maintainer has added the label `review`.
    if: >-
      !github.event.pull_request.draft &&
      (github.event.pull_request.head.repo.full_name == github.repository ||
       contains(github.event.pull_request.labels.*.name, 'review'))
    runs-on: ubuntu-latest
    timeout-minutes: 20
    # A running review is left to finish, so that the next one need not pay for the same files.
    concurrency: review-${{ github.event.pull_request.number }}
    env:
      PULL: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
      - name: Fetch the pull request's files for lenses to read
        run: git fetch --no-tags --depth=1 origin "refs/pull/$PULL/head"
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          package-manager-cache: false
      - name: Install Tightship
        run: npm install --global "${PACKAGE:?Set the repository variable TIGHTSHIP_PACKAGE}"
        env:
          PACKAGE: ${{ vars.TIGHTSHIP_PACKAGE }}
      - name: Review
        run: tightship review --pr "$PULL" --post
        env:
          GH_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

# Keeps the history on the branch nightly-results, and publishes the report with GitHub Pages.
name: nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

concurrency: nightly

permissions: {}

jobs:
  measure:
    runs-on: ${{ vars.DROPBENCH_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 60
    permissions:
      contents: write
    outputs:
      page: ${{ steps.page.outcome }}
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: |
          sudo packaging/deps
          make

      - name: Fetch the history
        run: |
          git worktree prune
          git worktree add --detach results
          cd results
          if [ "$(git ls-remote --heads origin nightly-results)" ]; then
            git fetch --depth 1 origin nightly-results
            git switch --detach FETCH_HEAD
          else
            git switch --orphan "first-$GITHUB_RUN_ID"
          fi

      # Hosted runners change name and CPU from night to night. This gives each CPU its own history.
      - name: Name the host after its CPU
        if: runner.environment == 'github-hosted'
        run: sudo hostname "github-$(grep -m1 'model name' /proc/cpuinfo | sha256sum | cut -c1-6)"

      - name: Measure
        id: measure
        run: sudo bench/nightly

      - name: Save the history
        if: ${{ !cancelled() && steps.measure.outcome != 'skipped' }}
        working-directory: results
        run: |
          sudo chown -R "$(id -u)" .
          git add -- '*.json'
          git -c user.name='github-actions[bot]' \
              -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit -m "Add the results of $(date -u +%F)"
          git push origin HEAD:refs/heads/nightly-results
          cat report/changes.md >>"$GITHUB_STEP_SUMMARY"

      - id: page
        if: ${{ !cancelled() && hashFiles('results/report/index.html') != '' }}
        uses: actions/upload-pages-artifact@v3
        with:
          path: results/report

  # A night with a regression is the one whose page is most wanted.
  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.page == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

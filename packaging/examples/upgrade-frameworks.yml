# For a repository that holds a home: copy this to .github/workflows/, and set MOSAIC_HOME below.
# Set the repository variable MOSAIC_PACKAGE to where pip can get mosaic, such as git+URL@TAG or
# the URL of its wheel. Under Settings > Actions, allow GitHub Actions to create pull requests.
#
# The report quotes the frameworks' text. It only ever passes through files, so that neither the
# shell nor the runner reads any of it as a command.
name: Upgrade frameworks

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: upgrade-frameworks

env:
  MOSAIC_HOME: .agents

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # only the last step may push
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install mosaic
        run: python -m pip install "${MOSAIC_PACKAGE:?Set the repository variable MOSAIC_PACKAGE}"
        env:
          MOSAIC_PACKAGE: ${{ vars.MOSAIC_PACKAGE }}

      - name: Upgrade
        run: |
          status=0
          mosaic upgrade --verbose >"$RUNNER_TEMP/report" 2>&1 || status=$?
          {
            case $status in
              0) echo "Nothing needs a decision." ;;
              3) echo "Some items are open. Check out this branch and run \`mosaic resolve\`." ;;
              *) echo "The upgrade failed, and changed nothing." ;;
            esac
            echo
            # Indented, it is a code block that no text can close. A body holds 65,536 characters.
            tr -d '\r' <"$RUNNER_TEMP/report" |
              awk '{ size += length + 5 } size < 60000 { print "    " $0 }
                   END { if (size >= 60000) print "\nThe rest of the report does not fit." }'
          } >"$RUNNER_TEMP/body.md"
          cat "$RUNNER_TEMP/body.md" >>"$GITHUB_STEP_SUMMARY"
          if [ $status != 0 ] && [ $status != 3 ]; then
            echo "The upgrade failed. The summary of this run says why."
            exit 1
          fi

      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all -- "$MOSAIC_HOME"
          if git diff --cached --quiet; then
            echo "Nothing has changed."
            exit 0
          fi
          # A template that shows the home's path has just been given this one, in full or from ~.
          place=$(realpath "$MOSAIC_HOME")
          if git grep --cached -lF -e "${place#"$HOME"}" -- "$MOSAIC_HOME"; then
            echo "Those files would get this runner's path. Upgrade where the home is used."
            exit 1
          fi
          # Someone may be resolving its items, so an open one is never pushed to.
          waiting=$(gh pr list --app github-actions --search head:mosaic/upgrade- --json number)
          if [ "$waiting" != "[]" ]; then
            echo "An earlier upgrade is waiting. Merge or close it to get a new one."
            exit 0
          fi
          branch="mosaic/upgrade-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --quiet --message "Upgrade frameworks"
          gh auth setup-git
          git push --quiet origin "HEAD:refs/heads/$branch"
          gh pr create --base "$GITHUB_REF_NAME" --head "$branch" \
            --title "Upgrade frameworks" --body-file "$RUNNER_TEMP/body.md"

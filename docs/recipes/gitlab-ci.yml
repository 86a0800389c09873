# Save as .gitlab-ci.yml. assetc's docs/ci.md lists the variables to set.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        ASSETC_REMOTE_READ_ONLY: "true"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

variables:
  # Only a project with models needs this file.
  ASSETC_BLENDER: ci/blender.sh

stages: [install, shard, package]

# The runner fetches Git LFS files as it checks out, whatever the image.
default:
  image: rust:1-bookworm

# Compiles assetc once for each ASSETC_REF, and hands it to the other jobs.
install:
  stage: install
  variables:
    GIT_LFS_SKIP_SMUDGE: "1"
  cache:
    key: assetc-$ASSETC_REF
    paths: [.tools]
  script:
    - |
      if [ ! -x .tools/bin/assetc ]; then
        source=$(mktemp -d)
        git clone "$ASSETC_REPOSITORY" "$source"
        git -C "$source" checkout "$ASSETC_REF"
        cargo install --locked --path "$source" --root .tools
      fi
  artifacts:
    paths: [.tools/bin/assetc]
    expire_in: 1 day

shard:
  stage: shard
  # A merge request may not write to the cache, so its shards' work would be lost.
  rules:
    - if: $CI_PIPELINE_SOURCE != "merge_request_event"
  parallel: 4
  script:
    - .tools/bin/assetc build --profile release --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"

package:
  stage: package
  script:
    - .tools/bin/assetc package --to game.zip
  artifacts:
    paths: [game.zip]

#!/usr/bin/env bash
# Checks that every pin has a wheel for each supported Mac and Python, so that none needs a compiler.
set -euo pipefail
cd "$(dirname "$0")/.."

check() {
  MACOSX_DEPLOYMENT_TARGET=$1 .venv/bin/uv pip install --quiet --dry-run --only-binary :all: \
    --target .venv/no-packages --python-platform "$2-apple-darwin" --python-version "$3" \
    --requirement requirements.txt
}

for python in 3.11 3.12 3.13; do
  check 13.0 aarch64 "$python"
  check 13.0 x86_64 "$python"
done
check 14.0 aarch64 3.14
echo "Every pin has wheels for macOS."

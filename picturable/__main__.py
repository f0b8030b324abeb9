import sys

from picturable.cli import main

if __name__ == "__main__":
    if not sys.flags.safe_path:
        # Python puts the current folder first, where a user's `corpus.py` would hide that app.
        sys.path.append(sys.path.pop(0))
    main()

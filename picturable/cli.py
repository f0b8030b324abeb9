"""The `picturable` command: Django's command runner, with this product's commands in front."""

import atexit
import gc
import io
import os
import sys
from importlib.metadata import version

from picturable.home import chosen_home

INTERRUPTED = 130

# Written out here, as loading Django and the commands to ask them takes seconds.
OVERVIEW = """\
usage: picturable COMMAND [--help]

Run it
  serve        Start the web server and the workers
  worker       Start only the workers
  user         Add or remove people, and manage their passwords and tokens
  backup       Write the whole installation to one file
  restore      Bring a backup back, or move it to PostgreSQL or S3

Build a gold standard
  import       Import pictures with their texts
  crawl        Make a dataset from web pages
  dataset      Count a dataset, split it, or exclude items
  knowledge    Add word frequencies, related tags, concepts, phrases or a vocabulary
  campaign     Create, pause or freeze a campaign, or import tags

Compare systems
  run          Tag or illustrate a dataset with one or more systems
  experiment   Repeat the main experiment of Leong et al.
  submit       Put an outside system's answers on the leaderboard
  runs         List, rename or remove runs, or choose the one that tags on request
  leaderboard  Score runs and uploads against a gold
  score        Score a file of answers against gold tags, or compute a release's table
  export       Write a release, or items, annotations, a gold, a run, scores or a model

Put them to work
  tag          Tag a picture, a web page or a folder, and write keywords
  sync         Keep a dataset in step with a folder, and write its corrected tags
  search       Find pictures by their tags, their texts and what they show
  apply        Tag a dataset with a system that was trained on another
  illustrate   Find a dataset's best pictures for a text

This installation's home is {home} (PICTURABLE_HOME).
Django's own commands work too; `picturable help --commands` lists them."""


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(version("picturable"))
    elif sys.argv[1:] in ([], ["--help"], ["-h"], ["help"]):
        print(OVERVIEW.format(home=chosen_home()))
    else:
        _run_command()


def _run_command() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    # Exports are UTF-8, whatever the terminal's locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ["DJANGO_SETTINGS_MODULE"] = "picturable.settings"
    # Work spreads over processes, one a core. Threads inside each would only fight for them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    try:
        _set_up_django()
        execute_from_command_line(["picturable", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader has seen enough, as in `picturable export ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _set_up_django() -> None:
    """Loads the apps. What they create lasts as long as the process, so no garbage is collected."""
    import django

    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()
    # A last collection at exit would take up to a second once spaCy is loaded.
    atexit.register(gc.freeze)

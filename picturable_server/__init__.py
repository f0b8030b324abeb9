"""The code that ties all apps together: URLs, the API's root, `serve`, backups and the tour."""

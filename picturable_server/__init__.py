"""The wiring above all apps: addresses, the API's root, `serve`, backups and the tour."""

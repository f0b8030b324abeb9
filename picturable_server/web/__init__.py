"""The web server of `serve`, in which nobody else can make an annotator wait.

Front processes hold all connections, without a thread for each. They answer annotators themselves,
and pass other requests to three Waitress servers behind them, which run at a lower priority.
"""

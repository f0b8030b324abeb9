"""Every reader and writer: datasets, web pages, tag files, answers and knowledge."""

"""From a web page to an item, whether the page is saved, archived or live."""

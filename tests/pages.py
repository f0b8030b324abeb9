"""Sample web pages."""

FIRST = "The lighthouse stands on a granite reef, two miles from the harbour wall and its boats."
SECOND = "Its keepers trimmed the lamp every night for a century, until a machine took their place."


def article(picture, title="The lighthouse", head="", first=FIRST):
    return f"""<!doctype html><html><head><title>{title} | Coast Weekly</title>{head}</head><body>
    <nav><a href="/">Home</a> <a href="/news">All the news</a> <img src="/logo.png"></nav>
    <main><article><h1>{title}</h1><span class="categories"><a href="/t">towers</a></span>
    <p>{first}</p>{picture}<p>{SECOND}</p></article></main>
    <footer>Subscribe to our newsletter today. <a rel="license" href="https://example.org/by">BY</a>
    </footer></body></html>"""


def figure(source, caption="A tower in a storm."):
    return (
        f'<figure><img src="{source}" alt="White tower"><figcaption>{caption}</figcaption></figure>'
    )

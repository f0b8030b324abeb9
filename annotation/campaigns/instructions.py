"""The default instructions for annotators. The first follow Leong et al., section 3.

A campaign stores them in English. They are translated when shown, unless they have been edited.
"""

from django.utils.translation import gettext_noop

DEFAULT_INSTRUCTIONS = gettext_noop("""\
Look at the picture, read the text, and pick the words and phrases that describe the picture best. \
Pick the best one first.

Think of what the picture shows (its denotation): the things, people, places and actions that you \
can see. Think also of what it is about (its connotation): the event, theme or feeling that it \
stands for.

For example, a picture shows children kicking a ball, and its text says: “On Saturday the village \
school won the football cup, and the children ran across the muddy field in celebration.” The \
picture shows “children” and a “field”. It is about “football”, the “village school” and \
“celebration”. “Saturday” is in the text, but says nothing of the picture, so leave it out.

If the text has too few words that fit, skip the picture.\
""")

OPEN_INSTRUCTIONS = gettext_noop("""\
Look at the picture, read the text, and give the tags that describe the picture best. Give the \
best one first. Take words of the text where they fit, and type your own where the text lacks them.

Mark each tag:

- **Shows**: you can see it in the picture, such as a thing, a person, a place or an action.
- **Is about**: the picture stands for it, such as an event, a theme or a feeling.

For example, a picture of children kicking a ball *shows* “children” and a “muddy field”. It *is \
about* “football” and “celebration”.

Do not add poor tags to reach the number. Tick “Nothing more fits” instead.\
""")

JUDGING_INSTRUCTIONS = gettext_noop("""\
Look at the picture, and mark each tag right or wrong. A tag is right if someone who searched for \
it would be glad to find this picture: it names what the picture shows, or what it is about. The \
text can tell you who or what is in the picture, but a tag is not right merely because the text \
has it.\
""")

BUILT_IN_INSTRUCTIONS = (DEFAULT_INSTRUCTIONS, OPEN_INSTRUCTIONS, JUDGING_INSTRUCTIONS)

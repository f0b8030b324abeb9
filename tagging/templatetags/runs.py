from django import template

from tagging.topics import topics_of_item

register = template.Library()
register.simple_tag(topics_of_item, name="item_topics")

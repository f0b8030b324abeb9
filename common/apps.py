from django.apps import AppConfig
from django.urls import register_converter

from common.converters import NameConverter


class CommonConfig(AppConfig):
    name = "common"

    def ready(self) -> None:
        register_converter(NameConverter, "name")

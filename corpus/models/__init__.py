from corpus.models.derived import ItemAnalysis, ItemPhrases, ItemWords, LookAlike, Survey
from corpus.models.golds import PROFILE_CHOICES, Gold, GoldEntry, JudgedItem, JudgmentSet, Version
from corpus.models.imports import ADDING_STAGE, FETCHING_STAGE, Host, Import, ImportRow, Upload
from corpus.models.items import HAS_NO_TEXT, READING_STAGE, Dataset, Item, Split
from corpus.models.photos import PhotoMetadata, SyncedFolder
from corpus.models.pictures import Picture, PictureFeatures

__all__ = [
    "ADDING_STAGE",
    "FETCHING_STAGE",
    "HAS_NO_TEXT",
    "PROFILE_CHOICES",
    "READING_STAGE",
    "Dataset",
    "Gold",
    "GoldEntry",
    "Host",
    "Import",
    "ImportRow",
    "Item",
    "ItemAnalysis",
    "ItemPhrases",
    "ItemWords",
    "JudgedItem",
    "JudgmentSet",
    "LookAlike",
    "PhotoMetadata",
    "Picture",
    "PictureFeatures",
    "Split",
    "Survey",
    "SyncedFolder",
    "Upload",
    "Version",
]

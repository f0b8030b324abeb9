"""The steps around the tagging: consent, practice, questionnaires and withdrawal."""

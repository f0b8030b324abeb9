"""The form that makes a dataset's splits."""

from django import forms

from corpus.models import Split


class SplitForm(forms.Form):
    train = forms.IntegerField(min_value=0, max_value=100, initial=80, label="Train (%)")
    dev = forms.IntegerField(min_value=0, max_value=100, initial=10, label="Dev (%)")
    test = forms.IntegerField(min_value=0, max_value=100, initial=10, label="Test (%)")
    seed = forms.IntegerField(min_value=0, initial=0)

    def clean(self) -> None:
        if not self.errors and (total := sum(self.shares())) != 100:
            raise forms.ValidationError(f"Train, dev and test add up to {total}%, not 100%.")

    def shares(self) -> list[float]:
        return [self.cleaned_data[split] for split in Split.values]

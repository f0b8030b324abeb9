from django.urls import include, path

from annotation.views import campaigns, joining, payment, people, preview, review, study, work

_campaign_patterns = [
    path("", campaigns.campaign_dashboard, name="campaign"),
    path("settings/", campaigns.campaign_settings, name="campaign-settings"),
    path("pause/", campaigns.set_paused, {"paused": True}, name="pause-campaign"),
    path("resume/", campaigns.set_paused, {"paused": False}, name="resume-campaign"),
    path("freeze/", campaigns.freeze, name="freeze-campaign"),
    path("tags.<slug:extension>", campaigns.export_tags, name="export-tags"),
    path("import/", campaigns.import_tags, name="import-tags"),
    path("delete/", campaigns.delete_campaign, name="delete-campaign"),
    path("tag/", work.tagging_page, name="tag"),
    path("done/", work.completion, name="completion"),
    path("consent/", study.consent_page, name="consent"),
    path("questions/before/", study.questions_page, {"when": "before"}, name="questions-before"),
    path("questions/after/", study.questions_page, {"when": "after"}, name="questions-after"),
    path("practice/", study.practice_page, name="practice"),
    path("practice/<int:pk>/", study.feedback_page, name="practice-feedback"),
    path("withdraw/", study.withdrawal_page, name="withdraw"),
    path("ended/", study.ended_page, name="ended"),
    path("preview/", preview.preview, name="preview-campaign"),
    path("practice-pictures/", review.practice_pictures, name="practice-pictures"),
    path("review/", review.review_page, name="review"),
    path("items/", review.items_page, name="campaign-items"),
    path("items/<int:pk>/", review.change_task, name="change-task"),
    path("people/", people.people_page, name="campaign-people"),
    path("people.csv", payment.payment_file, name="payment-file"),
    path("payment/", payment.payment_page, name="payment"),
    path("consents.csv", people.consent_file, name="consent-file"),
    path("questionnaires.csv", people.questionnaire_file, name="questionnaire-file"),
    path("people/<int:pk>/withdraw/", people.withdraw_annotator, name="withdraw-annotator"),
    path("people/<int:pk>/practise-again/", people.practise_again, name="practise-again"),
    path("people/<int:pk>/link/", people.let_back_in, name="let-back-in"),
    path("people/<int:pk>/remove/", people.remove_annotator, name="remove-annotator"),
    path("people/<int:pk>/take-off/", people.remove_member, name="remove-member"),
    path("links/<slug:link>/", people.set_link, name="set-link"),
]

urlpatterns = [
    path("work/", work.my_work, name="my-work"),
    path("join/<slug:secret>/", joining.invitation, name="invitation"),
    path("crowd/<slug:secret>/", joining.crowd, name="crowd"),
    path("campaigns/", campaigns.campaign_list, name="campaigns"),
    path("campaigns/<name:name>/", include(_campaign_patterns)),
    path("datasets/<name:name>/campaigns/", campaigns.campaign_list, name="dataset-campaigns"),
    path("datasets/<name:name>/campaigns/new/", campaigns.new_campaign, name="new-campaign"),
]

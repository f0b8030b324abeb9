from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts import views
from common.lanes import Lane, lane

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/<slug:secret>/", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", lane(Lane.ANNOTATORS)(LogoutView.as_view()), name="sign-out"),
    path("come-back/<slug:secret>/", views.come_back_by_link, name="come-back-link"),
    path("password/<slug:secret>/", views.choose_password_by_link, name="password-link"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("people/", views.people_list, name="people"),
    path("people/<int:pk>/link/", views.renew_password_link, name="renew-password-link"),
    path("people/<int:pk>/role/", views.change_role, name="change-role"),
    path("people/<int:pk>/revoke/", views.revoke_tokens, name="revoke-tokens"),
    path("people/<int:pk>/remove/", views.remove_person, name="remove-person"),
]

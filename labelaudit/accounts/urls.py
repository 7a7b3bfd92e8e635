from django.urls import path

from labelaudit.accounts.views import links, passwords, people, profile, signing_in

app_name = "accounts"

urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign_in"),
    path("sign-out/", signing_in.SignOut.as_view(), name="sign_out"),
    path("sign-on/", signing_in.start_sign_on, name="sign_on"),
    path("forgotten/", passwords.forgotten, name="forgotten"),
    path("link/", links.open_link, name="link"),
    path("me/", profile.profile, name="profile"),
    path("me/session/", signing_in.session, name="session"),
    path("me/sign-on/", signing_in.connect_sign_on, name="connect_sign_on"),
    path("me/tokens/", profile.tokens, name="tokens"),
    path("me/tokens/<int:token_id>/revoke/", profile.revoke_token, name="revoke_token"),
    path("people/", people.list_and_invite, name="people"),
    path("people/join-link/", people.join_link, name="join_link"),
    path("people/<int:user_id>/link/", people.password_link, name="password_link"),
    path("people/<int:user_id>/deactivate/", people.set_active, {"active": False}, name="deactivate"),
    path("people/<int:user_id>/reactivate/", people.set_active, {"active": True}, name="reactivate"),
]

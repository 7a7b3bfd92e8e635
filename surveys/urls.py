from django.urls import path

from surveys.views import answers, consensus, inbox

app_name = "surveys"
urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("examples/<uuid:survey_id>/<int:number>/", inbox.example, name="example"),
    path("<uuid:assignment_id>/", answers.start, name="start"),
    path("<uuid:assignment_id>/<int:position>/", answers.item, name="item"),
    path("<uuid:assignment_id>/<int:position>/skip/", answers.skip, name="skip"),
    path("<uuid:assignment_id>/<int:position>/images/<int:number>/", answers.image, name="image"),
    path("<uuid:assignment_id>/answers/", answers.review, name="review"),
    path("<uuid:assignment_id>/hand-in/", answers.hand_in, name="hand_in"),
    path("<uuid:assignment_id>/consensus/", consensus.cases, name="cases"),
    path("<uuid:assignment_id>/consensus/<int:item_id>/", consensus.case, name="case"),
    path(
        "<uuid:assignment_id>/consensus/<int:item_id>/images/<int:number>/",
        consensus.image,
        name="case_image",
    ),
]

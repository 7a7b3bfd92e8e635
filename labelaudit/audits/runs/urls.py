from functools import partial

from django.urls import path

from labelaudit.audits.runs import actions, launch, panel_views, views

urlpatterns = [
    path("datasets/<int:dataset_id>/launch/", views.launch, name="launch"),
    path("runs/<int:run_id>/", views.current_step, name="run"),
    path("runs/<int:run_id>/progress/", views.progress, name="progress"),
    path("runs/<int:run_id>/flags/", views.flags, name="flags"),
    path("runs/<int:run_id>/cancel/", views.steer, {"action": actions.cancel}, name="cancel"),
    path("runs/<int:run_id>/retry/", views.steer, {"action": actions.retry}, name="retry"),
    path("runs/<int:run_id>/stop/", views.steer, {"action": actions.stop}, name="stop"),
    path("runs/<int:run_id>/close/", views.steer, {"action": actions.close_early}, name="close_early"),
    path(
        "runs/<int:run_id>/next-round/",
        views.steer,
        {"action": partial(launch.start_next_round, offer_controls=True)},
        name="next_round",
    ),
    path("datasets/<int:dataset_id>/instructions/", panel_views.instructions, name="instructions"),
    path("runs/<int:run_id>/pilot/", panel_views.pilot, name="pilot"),
    path("runs/<int:run_id>/pilot/<int:position>/<int:number>/", panel_views.pilot_image, name="pilot_image"),
    path("runs/<int:run_id>/consensus/", panel_views.consensus, name="consensus"),
    path("runs/<int:run_id>/remind/", views.remind, name="remind"),
    path("runs/<int:run_id>/replace/", views.replace_expert, name="replace_expert"),
    path("runs/<int:run_id>/compare/add/", views.add_comparison, name="add_comparison"),
]

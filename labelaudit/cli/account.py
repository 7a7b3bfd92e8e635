"""Print a link that sets an account's password, for when nobody can do that in the browser.
Run it with the server's LABELAUDIT_HOME, DATABASE_URL and LABELAUDIT_URL."""

from argparse import ArgumentParser, Namespace

from labelaudit.server.startup import database_errors_explained, start_django
from pipelines.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("username")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--new-admin", action="store_true", help="make an admin of this name")
    action.add_argument("--reactivate", action="store_true", help="let a deactivated account sign in again")
    parser.add_argument(
        "--remove-totp", action="store_true", help="for someone who has lost their app and recovery codes"
    )


def run(args: Namespace) -> None:
    start_django()
    from django.conf import settings

    from labelaudit.accounts import people
    from labelaudit.accounts.links import password_link
    from labelaudit.accounts.models import User
    from labelaudit.server.schema import require_up_to_date

    with database_errors_explained():
        require_up_to_date()
        if args.new_admin:
            people.invite(None, args.username, is_admin=True)
        person = User.objects.named(args.username)
        if person is None:
            raise InputError(f"There is no account {args.username!r}. Add --new-admin to make an admin.")
        if args.reactivate:
            people.set_active(person, True)
        if not person.is_active:
            raise InputError(f"{person} is deactivated. Add --reactivate to undo that.")
        if args.remove_totp:
            people.remove_second_factor(person)
        print(settings.SITE_URL + password_link(person))

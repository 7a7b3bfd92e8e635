pytest_plugins = [
    "tests.support.audits",
    "tests.support.browser",
    "tests.support.mail",
    "tests.support.people",
    "tests.support.running",
    "tests.support.signing_on",
]

from django import template

from labelaudit.audits.results.downloads import corrected_downloads

register = template.Library()
register.simple_tag(corrected_downloads)

"""For a WSGI server of your own, such as `gunicorn wsgi:app`. `nuntius worker` does the sending."""

from nuntius.app import create_app
from nuntius.logs import log

app = create_app()

if app.extensions["config"].redis_url is None:
    log.warning("nothing_will_send", advice="Set NUNTIUS_REDIS_URL and run `nuntius worker`.")

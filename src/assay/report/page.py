"""Self-contained HTML pages. A suite's template extends `frame.html`."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from assay import __version__


@cache
def _create_environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("assay.report")])
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Our own scripts and styles hold no template code, and `include` would parse them all the same.
    environment.globals["asset"] = lambda name: Markup(loader.get_source(environment, name)[0].rstrip())
    environment.globals["assay_version"] = __version__
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def render_page(package: str, template: str, /, *, title: str, **context: object) -> str:
    """Render a file from the `templates` directory of a package such as "assay.bench"."""
    return _create_environment(package).get_template(template).render(title=title, **context)

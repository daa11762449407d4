"""Running the study, and filling the page."""

from collections.abc import Sequence
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from linker.classifiers.choice import Choice
from linker.classifiers.registry import KINDS
from linker.learning.examples import MOST_ITEMS, gather_examples
from linker.options import Options
from linker.pairing.job import Job
from linker.report.curves import COLOURS, draw_curves
from linker.report.distributions import differences, distributions
from linker.report.errors import missed_links, wrong_links
from linker.study.comparison import Comparison
from linker.study.plan import Plan
from linker.study.tables import share
from linker.tasks import candidates_of
from records import lists
from records.catalogs import Entity, get_catalog
from store.database import Store


def report(store: Store, entity: Entity, choices: Sequence[Choice], plan: Plan, options: Options) -> str:
    """The headline figures and the errors are those of the first choice."""
    job = Job(store, entity)
    examples = gather_examples(job)
    results = Comparison(examples, job.backlinks_among(examples.qid), plan, options).results(choices)
    sample = job.unlinked.slice(0, MOST_ITEMS)
    unlinked_pairs = candidates_of(job, sample, job.backlinks_among(lists.whole(sample["id"])))
    pages = Environment(loader=PackageLoader("linker.report", "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["share"] = share
    return pages.get_template("page.html").render(
        entity=entity,
        catalog=get_catalog(entity.catalog).label,
        today=date.today(),
        records=job.target.rows,
        unlinked=len(job.unlinked),
        options=options,
        kinds=KINDS,
        colours=COLOURS,
        results=results,
        curves=draw_curves(examples, results),
        differences=differences(job.items.filter(job.are_among(examples.qid)), sample),
        distributions=distributions(examples, unlinked_pairs.features),
        wrong=wrong_links(job, examples, results[0].answers),
        missed=missed_links(job, examples, results[0].answers),
    )

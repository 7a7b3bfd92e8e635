"""A run's embeddings and image vectors. They are kept with the dataset, so later runs compute none."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from django.conf import settings as site
from django.db import transaction

from labelaudit.audits.datasets.files import open_images
from labelaudit.audits.models import Dataset, ImageSet, Run
from labelaudit.audits.runs.screening import newest_images
from labelaudit.jobs import files
from pipelines.errors import InputError
from pipelines.inputs.pretrained.record import Pretrained
from pipelines.inputs.pretrained.source import find_model
from pipelines.labelled import LabelledData
from pipelines.models.contents.vectors import Arrays, with_images, with_text_embeddings
from pipelines.progress import Progress
from pipelines.tables.table import Table


@dataclass
class Embeddings:
    run: Run
    progress: Progress
    models: list[Pretrained] = field(default_factory=list)

    def add_to(self, data: LabelledData, table: Table) -> LabelledData:
        roles, dataset = self.run.roles, self.run.dataset
        if roles.contents and roles.text_features and site.TEXT_MODEL:
            text_model = find_model(site.TEXT_MODEL, "texts")
            data = with_text_embeddings(data, text_model, self.progress, partial(self._remember, dataset, ""))
            self.models.append(text_model.model)
        if roles.images:
            images, pictures = newest_images(dataset, table)
            if images is None:
                raise InputError(
                    "The model is to learn from images, but there are none. Attach them and retry."
                )
            source = find_model(site.IMAGE_MODEL, "images") if site.IMAGE_MODEL else None
            remember = partial(self._remember, images, images.matching)
            with open_images(images) as archive:
                data = with_images(data, archive, pictures, source, self.progress, remember)
            self.models += [source.model] if source else []
        return data

    def _remember(
        self, owner: Dataset | ImageSet, state: str, key: str, compute: Callable[[], Arrays]
    ) -> Arrays:
        name = f"vectors-{hashlib.sha256((state + key).encode()).hexdigest()}.npz"
        if files.exists(owner.scope, name):
            return files.load_arrays(owner.scope, name)
        arrays = compute()
        # Not part of the job's outcome: any attempt would store the same, and a failed one keeps its work.
        with files.drafted(files.pack_arrays(arrays)) as draft, transaction.atomic():
            if type(owner).objects.select_for_update(no_key=True).filter(pk=owner.pk).first():  # or deleted
                files.save(owner.scope, name, draft)
        return arrays

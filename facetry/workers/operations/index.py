"""An uploaded file becomes a corpus."""

from dataclasses import replace

from facetry.analysis.describe import redescribe
from facetry.errors import InvalidInput
from facetry.storage import corpora
from facetry.storage.database import Transaction
from facetry.storage.documents import Documents
from facetry.storage.fields import import_field
from facetry.storage.indexes import open_corpus
from facetry.storage.manifest import Manifest, ShardEntry
from facetry.storage.organization_files import History
from facetry.storage.organizations import OrganizationRecord
from facetry.text.profile import OWN_VECTORS, Profile, ProfileSampler
from facetry.workers.contract import FanOut, Finished, Task
from facetry.workers.operations.reading import Upload, check_positional_ids
from facetry.workers.operations.records import finish, new_record, write_folder
from facetry.workers.operations.sharding import ShardWriter, empty_notice, gathered, index_all
from facetry.workers.requests import SMALL_CORPUS, organization_job

_FIRST_REVISION = 1


def index(task: Task) -> Finished | FanOut:
    if task.state is not None:
        manifest = Manifest.from_json(task.state["manifest"])
        return _publish(task, replace(manifest, shards=gathered(task)))
    manifest, written = _read(task)
    profile = Profile.from_json(manifest.profile)
    shards = index_all(task, written, profile, {"manifest": manifest.to_json()})
    return (
        shards if isinstance(shards, FanOut) else _publish(task, replace(manifest, shards=shards))
    )


def _read(task: Task) -> tuple[Manifest, list[ShardEntry]]:
    params = task.job.payload["params"]
    encoder = params.get("encoder", "auto")
    upload, sampler = Upload(task), ProfileSampler()
    # The profile depends on the whole file. Most turn out plain, so indexing starts on that guess.
    guess = Profile(encoder=encoder if encoder.startswith(OWN_VECTORS) else None)
    with ShardWriter(task, 1, guess) as writer:
        for batch in upload:
            sampler.add(batch)
            writer.add(batch)
        profile, notices = sampler.profile(
            language=params.get("language"), encoder=encoder, settings=task.stores.settings
        )
        shards = writer.finish(profile)
    manifest = Manifest(
        layout=upload.reader.layout.to_json(),
        profile=profile.to_json(),
        next_position=writer.next_position,
        notices=[*upload.reader.notices, *notices],
    )
    if upload.n_without_id:
        check_positional_ids(task, manifest, shards)
    return manifest, shards


def _publish(task: Task, manifest: Manifest) -> Finished:
    described = manifest.n_documents <= SMALL_CORPUS
    imported, notices = [], manifest.notices + empty_notice(task, manifest.shards)
    for field in manifest.layout["organizations"]:
        try:
            imported.append(_import(task, manifest, field, described))
        except InvalidInput as error:
            # An archive's folders were not asked for, so they must not fail the upload.
            if "organization" in task.job.payload["params"]:
                raise
            notices.append(f"The folders were not imported: {error.detail}")
    manifest = replace(manifest, notices=notices)

    def commit(tx: Transaction) -> None:
        corpora.revise(tx, task.job.corpus, manifest, _FIRST_REVISION)
        for record in [] if described else imported:
            job = organization_job("describe", record.corpus, manifest.n_documents, record.id)
            task.stores.jobs.submit(tx, job, task.job.workspace)

    return finish(_FIRST_REVISION, imported, commit, notices=manifest.notices)


def _import(task: Task, manifest: Manifest, field: str, describe: bool) -> OrganizationRecord:
    task.progress(0.9, "importing")
    source = {"field": field, "separator": manifest.layout["separator"], "by": None}
    organization = import_field(Documents(task.stores.objects, manifest), field, **source)
    if describe:
        organization = redescribe(organization, open_corpus(task.stores.objects, manifest))
    folder = write_folder(task, organization, History(field=source, described=describe))
    return new_record(task, _FIRST_REVISION, folder, name=field)

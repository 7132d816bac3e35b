"""Public data sets by name, downloaded from their publishers once and kept in the cache."""

import difflib
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from factrail import bundled
from factrail.errors import InputError, StorageError
from factrail.files.writing import file_sha256, storage_errors
from factrail.locations import cache_folder
from factrail.progress import progress

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class DataSet:
    """One file of a publisher's."""

    name: str
    description: str
    url: str
    licence: str
    cite: str
    terms: str | None = None
    sha256: str | None = None

    @property
    def path(self) -> Path:
        """Where the file is kept. One that is put there by hand is used too."""
        return cache_folder() / "data" / self.url.rpartition("/")[2]

    @property
    def credit(self) -> str:
        """The licence and the paper to cite, in two lines."""
        return f"Licence: {self.licence}{f'. Terms: {self.terms}' if self.terms else ''}\nCite: {self.cite}"


def data_sets() -> dict[str, DataSet]:
    """Every data set that can be downloaded, by name."""
    catalogue = bundled.read_toml(__package__, "catalogue.toml")
    return {
        entry["name"]: DataSet(
            name=entry["name"],
            description=entry["description"],
            url=f"{publisher['folder']}/{entry['file']}",
            licence=publisher["licence"],
            cite=publisher["cite"],
            terms=publisher.get("terms"),
            sha256=entry.get("sha256"),
        )
        for publisher in catalogue["publisher"]
        for entry in publisher["data_set"]
    }


def find_data_set(name: str) -> DataSet:
    """The data set called `name`, in any case."""
    data_set = data_sets().get(name.lower())
    if data_set is None:
        raise InputError(f"No data set is called {name!r}.{_suggestion(name)} `factrail data list` shows them all.")
    return data_set


def resolve_data(name_or_path: str | Path) -> Path:
    """The file of that name if there is one, else the data set of that name, which is downloaded on first use."""
    path, name = Path(name_or_path), str(name_or_path)
    data_set = None if path.is_file() else data_sets().get(name.lower())
    if data_set is None:
        if not path.exists():
            raise InputError(f"{path} does not exist.{_suggestion(name)}")
        return path
    if not data_set.path.is_file():
        print(f"Downloading {data_set.name}.\n{data_set.credit}", file=sys.stderr)
    return fetch(data_set)


def fetch(data_set: DataSet) -> Path:
    """The data set's file in the cache. It is downloaded if it is absent or damaged."""
    path = data_set.path
    if _is_valid(path, data_set):
        return path
    with storage_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock")):
            if _is_valid(path, data_set):
                return path
            # One name under the lock, so that killed downloads do not pile up.
            draft = path.with_name(f".{path.name}.part")
            try:
                _download(data_set, draft)
                if not _is_valid(draft, data_set):
                    raise _unavailable(data_set, "what arrived is not the published file: its checksum differs")
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    return path


def _is_valid(path: Path, data_set: DataSet) -> bool:
    return path.is_file() and (data_set.sha256 is None or data_set.sha256 == file_sha256(path))


def _download(data_set: DataSet, draft: Path) -> None:
    import httpx

    # Unencoded, so that the length which the server states is the length of the file.
    headers = {"Accept-Encoding": "identity"}
    try:
        with httpx.stream("GET", data_set.url, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as got:
            if got.status_code != httpx.codes.OK:
                raise _unavailable(data_set, f"the server answered {got.status_code}")
            if "text/html" in got.headers.get("Content-Type", ""):
                raise _unavailable(data_set, "a web page arrived instead, perhaps a network's sign-in page")
            size = int(got.headers.get("Content-Length", 0)) or None
            with draft.open("wb") as file, progress(f"{data_set.name} (bytes)", size) as advance:
                for chunk in got.iter_bytes():
                    advance(file.write(chunk))
    except httpx.HTTPError as error:
        raise _unavailable(data_set, str(error).rstrip(".") or type(error).__name__) from error
    if not draft.stat().st_size:
        raise _unavailable(data_set, "the server sent nothing")


def _unavailable(data_set: DataSet, cause: str) -> StorageError:
    return StorageError(
        f"{data_set.name} could not be downloaded ({cause}). Get {data_set.url} and save it as {data_set.path}"
    )


def _suggestion(name: str) -> str:
    names = list(data_sets())
    close = [known for known in names if known.startswith(name.lower())] or difflib.get_close_matches(
        name, names, 1, 0.75
    )
    return f" Did you mean the data set {' or '.join(close)}?" if close else ""
